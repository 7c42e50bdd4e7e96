"""Choose the candidates for a report, and score each by a learned mix of similarities."""

import json
import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple, Protocol

from kb.matching.agreement import Agreement, best_agreement, failure_keys
from kb.matching.environments import closeness
from kb.matching.evidence import Evidence, evidence_of
from kb.matching.features import Comparison, idf
from kb.matching.profile import Profile, Report, Vector, line_keys, profile_of
from kb.matching.sameness import SAME, Weights, probability_of
from kb.matching.terms import term_hash, terms_of

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
EVERY_THREAD = 0  # A term that all threads hold, so that its count is theirs.

MAX_CLOSEST = 600
MAX_BY_SIGNATURE = 40
_POSTINGS_BUDGET = 50_000
_BY_TEXT = 70
_BY_TEXT_AND_AGE = 60
_AGE_EXPONENT = 0.25
_MIN_COSINE_OF_A_REPEAT = 0.5
_BOILERPLATE_SHARE = 0.004
_BOILERPLATE_THREADS = 10


class Neighbour(NamedTuple):
    id: int
    score: float  # Rough, from the terms that it shares.
    created_at: float  # A timestamp. Making hundreds of datetimes takes longer than the query.


class Corpus(Protocol):
    """The threads that a query may match: a site's index, or a history in memory."""

    def counts(self, keys: Iterable[int]) -> Mapping[int, int]:
        """Return how many threads hold each term or line."""

    def closest(self, query: Vector) -> list[Neighbour]:
        """Return a few hundred threads that share terms with the query, best first."""

    def with_failures(self, keys: Collection[str]) -> Iterable[int]:
        """Return the newest threads that have each `failure_key`."""

    def profiles(self, ids: Collection[int]) -> dict[int, Profile]: ...

    def sameness(self) -> Weights:
        """Return the weights by which evidence is judged here."""


@dataclass(frozen=True)
class Candidate:
    id: int
    profile: Profile
    agreement: Agreement | None
    features: dict[str, float]
    evidence: Evidence
    probability: float  # That it has the report's cause.
    meaning: float = 0  # Added to its score, where the site has an embedding model.

    @property
    def is_same(self) -> bool:
        return self.probability >= SAME

    @property
    def compared_lines(self) -> Agreement | None:
        """The two causes, if they are alike enough to be shown side by side."""
        pair = self.agreement
        return pair if pair and (pair.is_similar or pair.is_wrapper or self.is_same) else None

    @property
    def is_asked_about(self) -> bool:
        """False where the cause that agrees was only brought up in a reply there."""
        return self.agreement is None or getattr(self.agreement.theirs, "is_asked_about", True)

    def judged_by(self, sameness: Weights) -> "Candidate":
        probability = probability_of(self.evidence, sameness)
        features = self.features | {"probability": probability}
        return replace(self, probability=probability, features=features)

    def score(self, weights: Mapping[str, float]) -> float:
        by_words = sum(weights.get(name, 0) * value for name, value in self.features.items())
        return by_words + self.meaning


@cache
def shipped_weights() -> dict[str, float]:
    return dict(json.loads(WEIGHTS_FILE.read_text()))


def candidates_for(report: Report, corpus: Corpus, also: Iterable[int] = ()) -> list[Candidate]:
    """Return the threads worth scoring against a report, and those in `also`, with features."""
    line_counts = corpus.counts([EVERY_THREAD, *line_keys(report.text)])
    total = line_counts.get(EVERY_THREAD, 0)
    boilerplate_count = max(_BOILERPLATE_THREADS, _BOILERPLATE_SHARE * total)
    query = profile_of(report, lambda line: line_counts.get(line, 0) > boilerplate_count)
    counts = corpus.counts(query.vector)
    profiles = corpus.profiles({*_shortlist(query, corpus, counts, total), *also})
    return _compared(query, profiles, corpus, total) if profiles else []


def _compared(
    query: Profile, profiles: Mapping[int, Profile], corpus: Corpus, total: int
) -> list[Candidate]:
    @cache
    def rarity(word: str) -> float:
        return idf(comparison.counts.get(term_hash(terms_of(word)[0]), 0), total) / idf(0, total)

    others = list(profiles.values())
    pairs = [best_agreement(query.causes, other.causes) for other in others]
    comparison = Comparison(query, others, corpus.counts, total)
    similarities = comparison.features(pairs)
    weights = corpus.sameness()
    # A line that turns up in reports of all kinds is a symptom. One that CI repeats is not.
    crowds = Counter(
        pair.mine.signature
        for pair, similarity in zip(pairs, similarities, strict=True)
        if pair and pair.is_same_line and similarity["cosine"] < _MIN_COSINE_OF_A_REPEAT
    )
    candidates = []
    for pk, other, pair, similarity in zip(profiles, others, pairs, similarities, strict=True):
        near = closeness(query, other)
        crowd = crowds[pair.mine.signature] if pair else 0
        evidence = evidence_of(pair, similarity, near, rarity, crowd)
        probability = probability_of(evidence, weights)
        features = similarity | near._asdict()
        features["probability"] = probability
        # Versions tell a report's era better than the day on which it is asked.
        features["age_with_versions"] = similarity["age"] * ("toolkit" in query.environment)
        candidates.append(Candidate(pk, other, pair, features, evidence, probability))
    return candidates


def _shortlist(query: Profile, corpus: Corpus, counts: Mapping[int, int], total: int) -> set[int]:
    def with_age(neighbour: Neighbour) -> float:
        days = abs(asked_at - neighbour.created_at) / 86_400
        return float(neighbour.score / (1 + days) ** _AGE_EXPONENT)

    asked_at = query.created_at.timestamp()
    terms = _rarest_terms(query, counts, total)
    closest = corpus.closest(terms) if terms else []
    by_text = closest[:_BY_TEXT]
    by_text_and_age = sorted(closest[_BY_TEXT:], key=with_age, reverse=True)[:_BY_TEXT_AND_AGE]
    # The commonest failure has the commonest words, so its text alone would not find it.
    by_failure = corpus.with_failures(failure_keys(query.causes))
    return {*(neighbour.id for neighbour in by_text + by_text_and_age), *by_failure}


def _rarest_terms(query: Profile, counts: Mapping[int, int], total: int) -> Vector:
    """Return as many terms as the postings budget allows, weighted by their rarity."""
    terms: Vector = {}
    postings = 0
    for term in sorted(query.vector, key=lambda term: counts.get(term, 0)):
        if postings > _POSTINGS_BUDGET:
            break
        count = counts.get(term, 0)
        terms[term] = math.ceil(query.vector[term] * idf(count, total) ** 2 / 100)
        postings += count
    return terms
