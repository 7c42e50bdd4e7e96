"""Choose the stretch of a text that best shows a query's words."""

from collections.abc import Collection, Iterable, Iterator
from itertools import islice, pairwise

import re2

from issues.text.patterns import any_of, regex
from issues.text.plain import plain_text
from kb.matching import terms

_SNIPPET_LENGTH = 220
_SNIPPET_LEAD = 50
_MAX_PLACES_COMPARED = 20
_MAX_STEMS = 100
_MAX_WORD_LENGTH = 20  # A snippet begins and ends between words, unless one is longer.
_MIN_PART_LENGTH = 3

Span = tuple[int, int]


class Highlighter:
    """Finds words as the index does: "libraries" for "library", "OutOfMemory" for "memory"."""

    def __init__(self, words: Collection[str], phrases: Collection[str] = ()) -> None:
        self._wanted = {frozenset(terms.parts_of(word)) for word in words}
        self._parts = {part for parts in self._wanted for part in parts}
        self._phrases = phrases
        longest = sorted(sorted(self._parts), key=len, reverse=True)[:_MAX_STEMS]
        stems = [part.removesuffix("i") if len(part) > 4 else part for part in longest]
        # `re` tries every word at every position, so whole posts are left to RE2.
        self._places = regex("(?i)" + any_of(map(re2.escape, stems)))
        exact = [text for text in (*phrases, *words) if 0 < len(text) <= _SNIPPET_LENGTH]
        self._exact_places = regex("(?i)" + any_of(map(re2.escape, exact[:_MAX_STEMS])))

    def snippet(self, text: str) -> str:
        text = terms.normalized(text)
        starts = {
            start
            for places in (self._exact_places, self._places)
            for start in islice(_starts(places.finditer(text), text), _MAX_PLACES_COMPARED)
        }
        return self.best(_snippet_at(text, start) for start in sorted(starts) or [0])

    def best(self, snippets: Iterable[str]) -> str:
        return max(snippets, key=self._length_of_words_shown, default="")

    def pieces(self, snippet: str) -> list[str]:
        """Every second piece is a word of the query, or several in a row."""
        edges = [0]
        for start, end in self._spans(snippet):
            if len(edges) > 1 and start <= edges[-1] + 1:
                edges[-1] = end
            else:
                edges += [start, end]
        return [snippet[start:end] for start, end in pairwise([*edges, len(snippet)])]

    def _spans(self, snippet: str) -> Iterator[Span]:
        for found in terms.word_matches(snippet):
            word = found[0]
            if terms.is_unspaced(word):
                yield from self._unspaced_spans(word, found.start())
            elif self._is_wanted(word):
                yield found.span()

    def _unspaced_spans(self, run: str, offset: int) -> Iterator[Span]:
        for index in range(len(run)):
            for piece in (run[index], run[index : index + 2]):
                if piece in self._parts:
                    yield offset + index, offset + index + len(piece)

    def _is_wanted(self, word: str) -> bool:
        own = set(terms.searchable_terms_of(word))
        is_a_part = len(word) >= _MIN_PART_LENGTH and own <= self._parts
        return is_a_part or any(parts and parts <= own for parts in self._wanted)

    def _length_of_words_shown(self, snippet: str) -> int:
        folded = snippet.casefold()
        shown = {snippet[start:end].casefold() for start, end in self._spans(snippet)}
        held = {term for word in shown for term in terms.searchable_terms_of(word)} & self._parts
        return sum(map(len, [*held, *(one for one in self._phrases if one in folded)]))


def _starts(places: Iterable[re2._Match], text: str) -> Iterator[int]:
    """Yield where a snippet may begin: a little before a place, but on its line."""
    position = 0
    for place in places:
        start = place.start()
        if start >= position:
            earliest = max(start - _SNIPPET_LEAD, 0)
            line_start = text.rfind("\n", earliest, start) + 1
            word_start = earliest and text.find(" ", earliest, start) + 1
            yield line_start or word_start or earliest
            position = place.end() + _SNIPPET_LEAD


def _snippet_at(text: str, start: int) -> str:
    # Twice as much is read, since the marks of Markdown take room.
    piece = text[start : start + 2 * _SNIPPET_LENGTH]
    line_so_far = text[max(start - _SNIPPET_LENGTH, 0) : start].rpartition("\n")[2]
    starts_in_bold = line_so_far.count("**") % 2
    plain = plain_text("**" * starts_in_bold + piece)
    if len(plain) <= _SNIPPET_LENGTH:
        return plain
    end = plain.rfind(" ", _SNIPPET_LENGTH - _MAX_WORD_LENGTH, _SNIPPET_LENGTH)
    return plain[: end if end > 0 else _SNIPPET_LENGTH]
