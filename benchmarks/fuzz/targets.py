"""What is fuzzed. Each function takes any bytes, and raises only for a fault."""

from contextlib import suppress
from io import BytesIO

from django.contrib.auth.models import AnonymousUser

from benchmarks.fuzz.inputs import STRETCHED_BYTES
from issues.attachments.budget import UnpackedSizeError
from issues.attachments.intake import prepared
from issues.errors import RefusalError
from issues.text.intake import storable
from issues.text.masks import find_masks, masked
from issues.text.origin import Origin
from issues.text.render import lay_out, lay_out_imported, references_in
from issues.text.split import split
from issues.text.summary import first_line, headline
from kb.analysis import Analyzer
from kb.fixes.judging.conversation import Conversation
from kb.fixes.judging.excerpt import excerpt_of
from kb.fixes.judging.judge import find_fix
from kb.fixes.judging.messages import Message
from kb.matching.terms import search_terms
from kb.search.query import Query

_ANALYZER = Analyzer()
_ORIGIN = Origin("https://forum.example.org/t/a-topic/12")
_POST_SEPARATOR = "\f"
_MAX_POSTS = 6


def fuzz_masks(data: bytes) -> None:
    text = _text(data)
    find_masks(text)
    if masked(text).count("\n") != text.count("\n"):
        raise AssertionError("Masking changed the number of lines.")


def fuzz_split(data: bytes) -> None:
    text = _text(data)
    list(split(text))
    headline(text)
    first_line(text)


def fuzz_layout(data: bytes) -> None:
    text = _text(data)
    list(lay_out(text, {2}, _link))
    references_in(text)


def fuzz_imported(data: bytes) -> None:
    lay_out_imported(_text(data), _ORIGIN, {2}, _link)


def fuzz_query(data: bytes) -> None:
    text = _text(data)
    search_terms([text])
    with suppress(RefusalError):
        Query.parse(text, AnonymousUser())


def fuzz_analysis(data: bytes) -> None:
    _ANALYZER.analyze(_text(data))


def fuzz_fixes(data: bytes) -> None:
    """A text without a separator is both the question and the reply."""
    texts = _text(data).split(_POST_SEPARATOR, _MAX_POSTS - 1)
    if len(texts) == 1:
        texts *= 2
    messages = [
        Message(number, f"user{number % 2}", text, number % 2 == 0)
        for number, text in enumerate(texts)
    ]
    find_fix(Conversation(messages))
    for message in messages:
        if excerpt_of(message.text, is_question=message.id == 0) not in message.text:
            raise AssertionError("The excerpt is not a part of the post.")


def fuzz_archives(data: bytes) -> None:
    """Unpack an upload, to about the size of the ordinary text that it is compared with."""
    name = "logs.zip" if data.startswith(b"PK") else "build.log.gz"
    with suppress(UnpackedSizeError), prepared(BytesIO(data), name, 2 * STRETCHED_BYTES, masked):
        pass


def _text(data: bytes) -> str:
    return storable(data.decode(errors="ignore"))


def _link(reference: str) -> tuple[int, str]:
    return len(reference), "/threads/1/"
