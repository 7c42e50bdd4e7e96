"""The version that a thread says its problem was fixed in."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice

from issues.text.patterns import Regex, regex
from kb.fixes.judging.cues import Cue, cue_data, cues_in, expanded, normalized
from kb.fixes.judging.messages import Message
from kb.fixes.judging.passages import Passage

_MAX_SENTENCE_LENGTH = 1_000
_MAX_CANDIDATES = 10
_CHARACTERS_BEFORE = 70
_VERSION = re.compile(
    r"(?<![\w./=-])v?(\d{1,4}(?:\.\d{1,4}){1,3}(?:\.x|[.-]?(?:rc|alpha|beta|post)\d{0,3})?)(?![\w%]|\.\d)",
    re.ASCII | re.IGNORECASE,
)
_JOINED_NAME = re.compile(r"(?<=[A-Za-z]{3})-?(?=\d{1,4}\.\d)")  # As in "toolkit-4.1".
_NAME = re.compile(r"([a-z]+|[\u4e00-\u9fff]{2})(?: version| 版本)? ?$")
_CLAUSE_END = re.compile(r"[,;]| but ")
_UNSURE = {Cue.DOUBT, Cue.FAILURE, Cue.ME_TOO}


@dataclass(frozen=True)
class _Mention:
    version: str
    is_called_fixed: bool
    is_upgrade: bool


def fixed_version(fix: Message, messages: Sequence[Message]) -> str:
    """Return the version that a thread's posts say has the fix.

    The result is empty if none is named, or if a post from there on denies it.
    """
    for source, version in islice(_candidates(fix, messages[1:]), _MAX_CANDIDATES):
        number = version.split()[-1]
        from_there = messages[messages.index(source) :] if source in messages else [source]
        is_denied = any(number in _denied_in(message) for message in from_there)
        if not is_denied and not _is_of_a_platform(number, [fix, *messages]):
            return version
    return ""


def _denied_in(message: Message) -> Iterator[str]:
    for sentence in message.sentences:
        if sentence.cues & {Cue.FAILURE, Cue.DOUBT}:
            for clause in _CLAUSE_END.split(normalized(sentence.text[:_MAX_SENTENCE_LENGTH])):
                if Cue.FAILURE in cues_in(clause) or _holds("denial", clause):
                    yield from _VERSION.findall(clause)


def _is_of_a_platform(number: str, messages: Sequence[Message]) -> bool:
    """Whether the thread anywhere writes it after the name of an operating system."""
    minor = ".".join(number.split(".")[:2])
    names = "|".join(cue_data()["versions"]["platforms"])
    named = re.compile(rf"(?:{names})[^\d\n]{{0,8}}{re.escape(minor)}(?!\d)", re.IGNORECASE)
    return any(named.search(message.text) for message in messages if minor in message.text)


def _candidates(fix: Message, replies: Sequence[Message]) -> Iterator[tuple[Message, str]]:
    """Yield each version with the post that names it, the surest first."""
    for message in [fix, *reversed(replies)]:
        for sentence in _sentences(message, {Cue.RELEASED}):
            if _holds("certain", sentence.text.lower()):
                yield from (
                    (message, found.version)
                    for found in _mentions(sentence)
                    if found.is_called_fixed
                )
    for version in _other_versions_in(fix):
        yield fix, version


def _other_versions_in(fix: Message) -> Iterator[str]:
    for sentence in _sentences(fix, {Cue.RELEASED}):
        yield from (found.version for found in _mentions(sentence) if found.is_called_fixed)
    if fix.cues[Cue.RELEASED]:
        # "This has been fixed. Please try 4.1."
        for sentence in _sentences(fix, {Cue.RELEASED, Cue.RETEST, Cue.TRIAL, Cue.SUCCESS}):
            yield from (found.version for found in _mentions(sentence))
    for sentence in _sentences(fix, {Cue.SUCCESS, Cue.OWN_SOLUTION, Cue.INSTRUCTION, Cue.SOLUTION}):
        yield from (found.version for found in _mentions(sentence) if found.is_upgrade)


def _sentences(message: Message, cues: set[Cue]) -> list[Passage]:
    return [
        sentence
        for sentence in message.sentences
        if sentence.cues & cues and not sentence.cues & _UNSURE
    ]


def _mentions(sentence: Passage) -> Iterator[_Mention]:
    words = cue_data()["versions"]
    text = _JOINED_NAME.sub(" ", normalized(sentence.text[:_MAX_SENTENCE_LENGTH].replace("`", "")))
    for found in _VERSION.finditer(text):
        before = text[max(found.start() - _CHARACTERS_BEFORE, 0) : found.start()]
        after = text[found.end() :]
        name = named[1] if (named := _NAME.search(before)) else ""
        if _holds("against", _CLAUSE_END.split(before)[-1]):
            continue
        number = found[1].replace(".rc", ".RC")
        yield _Mention(
            version=f"{name} {number}" if name in words["components"] else number,
            is_called_fixed=_holds("before", before) or _holds("after", after),
            is_upgrade=_holds("upgrade", before) or _holds("after", after),
        )


def _holds(words: str, text: str) -> bool:
    return bool(_pattern(words).search(text.encode(errors="replace")))


@cache
def _pattern(words: str) -> Regex:
    return regex(expanded(cue_data()["versions"][words]))
