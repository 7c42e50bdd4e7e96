"""The features of a match's score. Some compare a candidate with the query's other candidates."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from functools import lru_cache
from itertools import chain, pairwise

import numpy as np
from numpy.typing import NDArray

from kb.matching import terms
from kb.matching.agreement import Agreement
from kb.matching.profile import UNIT, Profile, Vector

_MAX_COMPARED_TERMS = 2_000
_ROUNDING = 1e-4
_USUAL_TERMS = 75
_SHORT_CAUSE_MASS = 0.1  # Keeps a cause of a few common words from counting in full.
_LETTERS_OR_DIGITS = re.compile(r"[A-Za-z]+|\d+")


def idf(count: int, total: int) -> float:
    return math.log(1 + (total + 1) / max(count, 1))


def days_between(earlier: datetime, later: datetime) -> float:
    return abs((later - earlier).total_seconds()) / 86_400


def features_of(
    query: Profile,
    others: Sequence[Profile],
    agreements: Sequence[Agreement | None],
    counts: Mapping[int, int],
    total: int,
) -> list[dict[str, float]]:
    """Return a row of features for each of `others`.

    `counts` says how many of the `total` threads hold each term.
    """
    if not others:
        return []
    cosines, between = _cosines([query.vector, *(other.vector for other in others)], counts, total)
    ages = np.array([days_between(other.created_at, query.created_at) for other in others])
    causes = np.array([pair.confidence * pair.likeness**2 if pair else 0 for pair in agreements])
    log_cosines = np.log(cosines + 0.02)
    to_beat = cosines[:, None] + _ROUNDING
    columns = {
        "cosine": cosines,
        "log_cosine": log_cosines,
        "log_cosine_by_size": log_cosines * math.log((10 + len(query.vector)) / _USUAL_TERMS),
        # A thread that is closer to many others than to the query is about their topic.
        "closer_to_others": np.log1p((between > to_beat).sum(axis=1)),
        "closer_and_newer": np.log1p(((cosines > to_beat) & (ages < ages[:, None])).sum(axis=1)),
        "cause_likeness": causes / math.sqrt(1 + causes.sum()),
        "age": np.log1p(ages / 30),
    }
    comparer = _Comparer(query, others, counts, total)
    rows = np.column_stack(list(columns.values())).tolist()
    return [
        dict(zip(columns, row, strict=True)) | comparer.row(other)
        for row, other in zip(rows, others, strict=True)
    ]


def _cosines(
    vectors: Sequence[Vector], counts: Mapping[int, int], total: int
) -> tuple[NDArray[np.float64], NDArray[np.float32]]:
    """Return the cosines of the first vector with the rest, and of the rest with one another."""
    rows = np.repeat(np.arange(len(vectors)), [len(vector) for vector in vectors])
    known, columns = np.unique(np.fromiter(chain(*vectors), np.int64), return_inverse=True)
    rarity = np.log1p((total + 1) / np.maximum([counts.get(term, 0) for term in known.tolist()], 1))
    weights = (
        np.fromiter(chain(*(vector.values() for vector in vectors)), np.float64) * rarity[columns]
    )
    weights /= np.sqrt(np.bincount(rows, weights**2))[rows]
    first = np.bincount(columns, weights * (rows == 0))
    with_first = np.bincount(rows, weights * first[columns], len(vectors)).astype(np.float64)
    # Only the terms that add most to these products, so that long logs cannot make the table large.
    worth = np.bincount(columns, weights) ** 2 - np.bincount(columns, weights**2)
    best = np.argsort(-worth, kind="stable")[: min(np.count_nonzero(worth), _MAX_COMPARED_TERMS)]
    places = np.full(len(known), len(best))
    places[best] = np.arange(len(best))
    table = np.zeros((len(vectors), len(best) + 1), np.float32)
    table[rows, places[columns]] = weights
    between = table[1:, :-1] @ table[1:, :-1].T
    np.fill_diagonal(between, 0)
    return with_first[1:], between


class _Rarity(dict[int, float]):
    """Each term's inverse document frequency, computed when it is first asked for."""

    def __init__(self, counts: Mapping[int, int], total: int) -> None:
        self.counts = counts
        self.total = total
        self.unseen = idf(0, total)

    def __missing__(self, term: int) -> float:
        return self.setdefault(term, idf(self.counts.get(term, 0), self.total))


class _Comparer:
    def __init__(
        self, query: Profile, others: Sequence[Profile], counts: Mapping[int, int], total: int
    ) -> None:
        self.query = query
        self.rarity = _Rarity(counts, total)
        self.weighted = {term: weight * self.rarity[term] for term, weight in query.vector.items()}
        self.length = math.hypot(*self.weighted.values()) or 1
        self.codes = {code for cause in query.causes for code in cause.codes}
        self.respelt = _respellings(query.title).difference(query.vector)
        # A pair that most candidates hold is a template's.
        my_pairs = frozenset(query.pairs)
        pairs = Counter(chain(*(my_pairs.intersection(other.pairs) for other in others)))
        self.pair_rarity = {pair: idf(count, len(others)) for pair, count in pairs.items()}
        # A term that often stands in titles names a topic. Small talk and settings seldom do.
        held = Counter(chain(*(query.vector.keys() & other.vector.keys() for other in others)))
        titled = Counter(chain(*(_line_terms(other.title) for other in others)))
        topical = {
            term: (titled[term] + 0.3) / (max(held[term], titled[term]) + 2)
            for term in query.vector
        }
        self.topic = {term: share * self.weighted[term] ** 2 for term, share in topical.items()}
        self.whole_topic = sum(self.topic.values()) or 1
        self.rare_topic = {
            term: 5 * topical[term] * (idf(count, len(others)) / idf(0, len(others))) ** 2
            for term, count in held.items()
        }

    def row(self, other: Profile) -> dict[str, float]:
        query = self.query
        rarity = self.rarity
        shared = query.vector.keys() & other.vector.keys()
        my_title = _line_terms(query.title)
        their_title = _line_terms(other.title)
        my_letters = _trigrams(query.title)
        their_letters = _trigrams(other.title)
        letters = len(my_letters & their_letters)
        pairs = self.pair_rarity.keys() & other.pairs
        respelt = (other.vector.keys() & self.respelt) | (
            (query.vector.keys() & _respellings(other.title)) - shared
        )
        dot_product = sum(self.weighted[term] * other.vector[term] for term in shared)
        their_title_in_mine = self._mass(query.vector.keys() & their_title)
        return {
            "density": dot_product / self.length / UNIT,
            "topic_coverage": sum(map(self.topic.__getitem__, shared)) / self.whole_topic,
            "shared_topics": math.log1p(sum(map(self.rare_topic.__getitem__, shared))),
            "rarest_shared": sum(sorted(map(rarity.__getitem__, shared))[-3:]) / 3 / rarity.unseen,
            "shared_rarity": math.log1p(self._mass(shared)),
            "shared_title_rarity": math.log1p(self._mass((my_title | their_title) & shared)),
            "shared_respellings": math.log1p(self._mass(respelt)),
            "shared_pairs": math.log1p(sum(map(self.pair_rarity.__getitem__, pairs)) / 5),
            "title_letters": 2 * letters / (len(my_letters) + len(their_letters) or 1),
            "title_within_title": letters / (5 + min(len(my_letters), len(their_letters))),
            "their_title_in_mine": their_title_in_mine / (self._mass(their_title) or 1),
            "my_cause_in_theirs": self._quoted(query, other),
            "their_cause_in_mine": self._quoted(other, query),
            "both_have_causes": _confidence(query) * _confidence(other),
            "shared_code": float(
                any(code in self.codes for cause in other.causes for code in cause.codes[:1])
            ),
        }

    def _quoted(self, report: Profile, other: Profile) -> float:
        """Return how fully the other report holds this one's cause, whatever its own cause is."""
        if not report.causes:
            return 0
        cause = report.causes[0]
        wanted = _line_terms(cause.text)
        held = self._mass(other.vector.keys() & wanted)
        return cause.confidence * (held / (self._mass(wanted) + _SHORT_CAUSE_MASS)) ** 2

    def _mass(self, found: Iterable[int]) -> float:
        """Sum the squared rarity of these terms, where one that no other thread holds counts 1."""
        return (math.hypot(*map(self.rarity.__getitem__, found)) / self.rarity.unseen) ** 2


def _confidence(profile: Profile) -> float:
    return profile.causes[0].confidence if profile.causes else 0


@lru_cache(maxsize=4_096)
def _line_terms(line: str) -> frozenset[int]:
    return frozenset(
        terms.term_hash(term) for term in terms.counts_in(line) if not terms.is_volatile(term)
    )


@lru_cache(maxsize=4_096)
def _respellings(title: str) -> frozenset[int]:
    """Return the terms of a title's words when spaced in other ways.

    "time out" gives "timeout", "read_file" gives "readfile", and "utf8" gives "utf".
    """
    words = terms.words(title)
    joined = [one.casefold() + terms.terms_of(other)[0] for one, other in pairwise(words)]
    for word in words:
        if not word.isalpha() and (pieces := _LETTERS_OR_DIGITS.findall(word)):
            joined += [terms.terms_of(piece)[0] for piece in (*pieces, "".join(pieces))]
    return frozenset(map(terms.term_hash, joined))


@lru_cache(maxsize=1_024)
def _trigrams(title: str) -> frozenset[str]:
    text = f" {' '.join(terms.words(title)).casefold()} "
    return frozenset(text[index : index + 3] for index in range(len(text) - 2))
