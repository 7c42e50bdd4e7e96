"""Search by words: a thread must hold them all."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from issues.models import Post, Thread
from issues.models.threads import ThreadQuerySet
from issues.text.terminal import without_escapes
from kb.matching import index, terms

LONGEST_QUERY = 1_000
PAGE_SIZE = 20
LAST_PAGE = 10_000
_SNIPPET_LENGTH = 220
_SNIPPET_LEAD = 50
_MOST_PLACES_COMPARED = 100


@dataclass(frozen=True)
class Hit:
    thread: Thread
    pieces: list[str]  # The snippet, cut so that every second piece is a word of the query.

    @property
    def snippet(self) -> str:
        return "".join(self.pieces)


def search(query: str, among: ThreadQuerySet, page: int) -> tuple[list[Hit], bool]:
    """One page of hits, counted from 1, and whether more follow."""
    words = terms.words(query)
    parts = {part for word in words for part in terms.parts_of(word)}
    if not parts:
        return [], False
    wholes = {word.casefold() for word in words}
    found = index.holding_all({*map(terms.term_hash, parts)}, {*map(terms.term_hash, wholes)}, among)
    ids = list(found[(page - 1) * PAGE_SIZE : page * PAGE_SIZE + 1])
    threads = among.with_details().in_bulk(ids[:PAGE_SIZE])
    wanted = re.compile(f"({'|'.join(map(re.escape, sorted(parts | wholes, key=len, reverse=True)))})", re.IGNORECASE)
    excerpts: dict[int, list[str]] = {pk: [] for pk in threads}
    for thread_id, text in Post.objects.filter(thread__in=threads).values_list("thread", "text").iterator(50):
        excerpts[thread_id].append(_best(_excerpts(text, wanted), wanted))
    hits = [Hit(threads[pk], wanted.split(_best(excerpts[pk], wanted))) for pk in ids if pk in threads]
    return hits, len(ids) > PAGE_SIZE


def _excerpts(text: str, wanted: re.Pattern[str]) -> Sequence[str]:
    text = unicodedata.normalize("NFKC", without_escapes(text))
    starts: list[int] = []
    position = 0
    while len(starts) < _MOST_PLACES_COMPARED and (found := wanted.search(text, position)):
        starts.append(max(found.start() - _SNIPPET_LEAD, text.rfind("\n", 0, found.start()) + 1))
        position = found.end() + _SNIPPET_LEAD
    return [" ".join(text[start : start + _SNIPPET_LENGTH].split()) for start in starts or [0]]


def _best(excerpts: Iterable[str], wanted: re.Pattern[str]) -> str:
    return max(excerpts, key=lambda excerpt: sum(map(len, {*wanted.findall(excerpt.casefold())})), default="")
