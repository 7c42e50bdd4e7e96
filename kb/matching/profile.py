"""What a report is compared by."""

import math
import re
import zlib
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import filterfalse, islice, pairwise
from operator import itemgetter
from typing import Protocol

import numpy as np

from kb.analysis.results import Quote
from kb.matching import terms
from kb.matching.packed import Hashes, PackedVector

Vector = dict[int, int]  # Term hash to weight. Its length, as a vector, is UNIT.

UNIT = 10_000
_MAX_TERMS = 400
_MAX_PAIRS = 400
_MAX_LINES = 200
_EXCERPT = 50_000
_TITLE_BOOST = 2.0
_CAUSE_BOOST = 1.5
_PROSE_FACTOR = 1.7
_PROSE = re.compile(r"[A-Za-z][,.]? (?:[A-Za-z']{1,30}[,.]? ){4}")
_TIMES = re.compile(r"\b(?:\d{4}[-/]\d\d?[-/]\d\d?|\d\d?:\d\d:\d\d[\d.,]*)")
_DIGITS = b"0123456789"


class CauseLike(Protocol):
    """A cause, whether just found or stored."""

    @property
    def text(self) -> str: ...
    @property
    def codes(self) -> list[str]: ...
    @property
    def operator(self) -> str: ...
    @property
    def confidence(self) -> float: ...
    @property
    def signature(self) -> str: ...
    @property
    def is_vague(self) -> bool: ...
    @property
    def is_symptom(self) -> bool: ...
    @property
    def category(self) -> str: ...
    @property
    def subjects(self) -> list[str]: ...
    @property
    def frames(self) -> list[str]: ...
    @property
    def wrappers(self) -> list[Quote]: ...


@dataclass(frozen=True)
class Report:
    title: str
    text: str
    causes: Sequence[CauseLike]
    created_at: datetime
    environment: Mapping[str, str]
    replies: str = ""  # In a replay, they make terms commoner, as they do in a site's index.


@dataclass(frozen=True)
class Profile:
    title: str
    causes: Sequence[CauseLike]
    created_at: datetime
    environment: Mapping[str, str]
    vector: Mapping[int, int]
    pairs: Collection[int]  # Hashes of neighbouring words.
    lines: Collection[int] = ()  # Hashes of lines, by which a site's boilerplate is known.

    @cached_property
    def packed(self) -> PackedVector:
        return PackedVector.of(self.vector)

    @cached_property
    def pair_hashes(self) -> Hashes:
        return np.sort(np.fromiter(self.pairs, np.int64))


def profile_of(
    report: Report, is_boilerplate: Callable[[int], bool] = lambda line: False
) -> Profile:
    """Return a report's profile. Boilerplate is left out, but a cause counts however common."""
    lines = _lines(report.text)
    body = _TIMES.sub(" ", "\n".join(line for line, key in lines if not is_boilerplate(key)))
    causes = "\n".join(cause.text for cause in report.causes)
    return Profile(
        report.title,
        report.causes,
        report.created_at,
        report.environment,
        _vector(report.title, body, causes),
        _pairs([report.title, causes, body]),
        _keys(lines),
    )


def line_keys(text: str) -> list[int]:
    return _keys(_lines(text))


def _keys(lines: list[tuple[str, int]]) -> list[int]:
    return list(dict.fromkeys(key for _line, key in lines[:_MAX_LINES]))


def _lines(text: str) -> list[tuple[str, int]]:
    if len(text) > 2 * _EXCERPT:
        text = f"{text[:_EXCERPT]}\n{text[-_EXCERPT:]}"
    lines = filter(None, map(str.strip, text.split("\n")))
    # These keys share a table with term hashes, which are next to never this small.
    return [(line, zlib.crc32(line.encode().translate(None, _DIGITS)) or 1) for line in lines]


def _vector(title: str, body: str, causes: str) -> Vector:
    weights = {term: 1 + math.log(count) / 2 for term, count in terms.counts_in(body).items()}
    # Sentences say what went wrong. Code, frames and settings around them mostly say where.
    for term in terms.counts_in("\n".join(filter(_PROSE.search, body.split("\n")))):
        weights[term] *= _PROSE_FACTOR
    for text, boost in ((title, _TITLE_BOOST), (causes, _CAUSE_BOOST)):
        for term in terms.counts_in(text):
            weights[term] = weights.get(term, 0) + boost
    kept = sorted(filterfalse(terms.is_volatile, weights), key=weights.__getitem__, reverse=True)[
        :_MAX_TERMS
    ]
    length = math.hypot(*map(weights.__getitem__, kept))
    return {terms.term_hash(term): math.ceil(UNIT * weights[term] / length) for term in kept}


def _pairs(texts: Iterable[str]) -> set[int]:
    found: dict[tuple[str, str], None] = {}
    for text in texts:
        stems = map(itemgetter(0), map(terms.terms_of, terms.words(text[: 20 * _MAX_PAIRS])))
        found |= dict.fromkeys(pairwise(filterfalse(terms.is_volatile, stems)))
    return {zlib.crc32(" ".join(pair).encode()) for pair in islice(found, _MAX_PAIRS)}
