"""Ask each report against those before it, in memory, for evaluation and training."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from kb.matching import terms
from kb.matching.agreement import failure_keys
from kb.matching.ordering import FixStrength, Result, Target, in_order
from kb.matching.profile import Profile, Report, Vector, profile_of
from kb.matching.ranking import (
    EVERY_THREAD,
    MAX_BY_SIGNATURE,
    MAX_CLOSEST,
    Candidate,
    Neighbour,
    candidates_for,
)
from kb.matching.sameness import Weights, shipped_sameness

UNDATED = datetime(2000, 1, 1, tzinfo=UTC)


class _Postings:
    def __init__(self, vectors: list[Mapping[int, float]]) -> None:
        self.size = len(vectors)
        lists: dict[int, list[tuple[int, float]]] = defaultdict(list)
        for number, vector in enumerate(vectors):
            for term, weight in vector.items():
                lists[term].append((number, weight))
        self.arrays = {term: np.array(rows).T for term, rows in lists.items()}

    def best(
        self, query: Mapping[int, float], allowed: NDArray[np.bool_], most: int
    ) -> list[tuple[int, float]]:
        scores = np.zeros(self.size)
        for term in query.keys() & self.arrays.keys():
            numbers, weights = self.arrays[term]
            scores[numbers.astype(int)] += weights * query[term]
        order = np.argsort(-scores * allowed, kind="stable")[:most]
        return [
            (int(number), float(scores[number]))
            for number in order
            if allowed[number] and scores[number]
        ]


@dataclass(frozen=True)
class Labels:
    """What is known of each report, by its number."""

    same: dict[int, set[int]]
    different: dict[int, set[int]] = field(default_factory=dict)
    unsure: dict[int, set[int]] = field(default_factory=dict)  # These are left out.
    families: dict[int, str] = field(default_factory=dict)  # Cross-validation keeps each together.


class History:
    """Reports with their labels. Term statistics cover them all."""

    def __init__(
        self,
        reports: list[Report],
        labels: Labels,
        fixes: Mapping[int, FixStrength] | None = None,
        *,
        asks_today: bool = False,
    ) -> None:
        self.reports = reports
        self.labels = labels
        self.asks_today = asks_today
        self.fixes = fixes or {}
        self.sameness = shipped_sameness()
        self.profiles = [profile_of(report) for report in reports]
        self.counts: Counter[int] = Counter()
        for report, profile in zip(reports, self.profiles, strict=True):
            searchable = terms.search_terms([report.title, report.text, report.replies])
            self.counts.update({EVERY_THREAD, *profile.vector, *searchable, *profile.lines})
        self.postings = _Postings([profile.vector for profile in self.profiles])
        self.times = np.array([report.created_at.timestamp() for report in reports])
        self.by_failure = defaultdict(list)
        for number, report in enumerate(reports):
            for key in failure_keys(report.causes):
                self.by_failure[key].append(number)

    def questions(self) -> Iterator["Question"]:
        """Yield each report that may be matched with a labelled one, in time order."""
        labels = self.labels
        for number in sorted(labels.same | labels.different, key=self.times.item):
            report, allowed = self._as_asked(number)
            allowed[list(labels.unsure.get(number, ()))] = False
            answers = {other for other in labels.same.get(number, ()) if allowed[other]}
            if answers or allowed[list(labels.different.get(number, ()))].any():
                yield Question(self, number, report, allowed, answers)

    def _as_asked(self, number: int) -> tuple[Report, NDArray[np.bool_]]:
        """Return a report as it is asked, and which reports may answer it."""
        report = self.reports[number]
        others = np.arange(len(self.times)) != number
        if self.asks_today:
            return replace(report, created_at=datetime.fromtimestamp(self.times.max(), UTC)), others
        if report.created_at == UNDATED:
            return replace(report, title=""), others  # As a CI job would ask.
        return report, self.times < self.times[number]

    def tf_idf(self, report: Report) -> dict[int, float]:
        counts = self._word_counts(report)
        weights = {
            word: (1 + math.log(count)) * self._word_rarity.get(word, 0)
            for word, count in counts.items()
        }
        length = math.hypot(*weights.values()) or 1
        return {word: weight / length for word, weight in weights.items()}

    @cached_property
    def baseline(self) -> _Postings:
        return _Postings([self.tf_idf(report) for report in self.reports])

    @cached_property
    def _word_rarity(self) -> dict[int, float]:
        spread = Counter(word for report in self.reports for word in self._word_counts(report))
        return {word: 1 + math.log(len(self.reports) / count) for word, count in spread.items()}

    @staticmethod
    def _word_counts(report: Report) -> Counter[int]:
        return Counter(
            map(terms.term_hash, terms.words(f"{report.title}\n{report.text}".casefold()))
        )


@dataclass(frozen=True)
class Question:
    """One report's view of a history. It is a `Corpus`."""

    history: History
    number: int
    report: Report
    allowed: NDArray[np.bool_]
    answers: set[int]

    def candidates(self) -> list[Candidate]:
        return candidates_for(self.report, self)

    def by_matcher(self) -> list[int]:
        """Return the candidates in the order that a lookup would give them."""
        return [result.target_id for result in self.results(self.candidates())]

    def results(self, candidates: list[Candidate], weights: Weights | None = None) -> list[Result]:
        fixes = self.history.fixes
        targets = {
            one.id: Target(one.id, fixes.get(one.id, FixStrength.NONE)) for one in candidates
        }
        return in_order(self.report, candidates, targets, weights)

    def by_tf_idf(self, most: int) -> list[int]:
        best = self.history.baseline.best(self.history.tf_idf(self.report), self.allowed, most)
        return [number for number, _score in best]

    def counts(self, keys: Iterable[int]) -> Mapping[int, int]:
        return {key: self.history.counts[key] for key in keys}

    def closest(self, query: Vector) -> list[Neighbour]:
        best = self.history.postings.best(query, self.allowed, MAX_CLOSEST)
        reports = self.history.reports
        return [
            Neighbour(number, score, reports[number].created_at.timestamp())
            for number, score in best
        ]

    def with_failures(self, keys: Collection[str]) -> Iterable[int]:
        numbers = {number for key in keys for number in self.history.by_failure[key]}
        return sorted(number for number in numbers if self.allowed[number])[-MAX_BY_SIGNATURE:]

    def profiles(self, ids: Collection[int]) -> dict[int, Profile]:
        return {number: self.history.profiles[number] for number in ids}

    def sameness(self) -> Weights:
        return self.history.sameness
