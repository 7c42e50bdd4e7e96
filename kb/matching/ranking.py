"""Order candidates by a learned mix of similarities. It asks for no database, so training and replays use it too."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache, lru_cache
from pathlib import Path
from typing import Protocol

from kb.analysis.results import CONFIDENT
from kb.matching import terms
from kb.matching.agreement import Agreement, best_agreement
from kb.matching.profile import UNIT, Profile, Report, Vector, line_keys, profile_of

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
EVERY_THREAD = 0  # A term that all threads hold, so that its count is theirs.

MOST_CLOSEST = 600
MOST_BY_SIGNATURE = 40
_POSTINGS_BUDGET = 50_000
_BY_TEXT = 70
_BY_TEXT_AND_AGE = 60
_CROWD = 10
_LEADERS_OF_A_CROWD = 3
_BOILERPLATE_SHARE = 0.004
_BOILERPLATE_THREADS = 10


class Corpus(Protocol):
    """The threads that a query may match."""

    def counts(self, keys: Iterable[int]) -> Mapping[int, int]:
        """How many public threads hold each term or line."""

    def closest(self, query: Vector) -> list[tuple[int, float, datetime]]:
        """A few hundred threads with their rough score and their time, best first."""

    def with_signatures(self, signatures: Collection[str]) -> Iterable[int]: ...

    def profiles(self, ids: Collection[int]) -> dict[int, Profile]: ...


@dataclass(frozen=True)
class Candidate:
    id: int
    profile: Profile
    agreement: Agreement | None
    features: dict[str, float]
    is_crowded_out: bool = False

    @property
    def is_same(self) -> bool:
        return self.agreement is not None and self.agreement.is_same

    @property
    def is_surely_same(self) -> bool:
        """Two lines that are only guessed to be causes may agree by chance, so they earn no place above the score."""
        pair = self.agreement
        return pair is not None and pair.is_same and pair.confidence > CONFIDENT and not self.is_crowded_out

    def score(self, weights: Mapping[str, float]) -> float:
        return sum(weights.get(name, 0) * value for name, value in self.features.items())


@cache
def shipped_weights() -> dict[str, float]:
    return dict(json.loads(WEIGHTS_FILE.read_text()))


def ranked(candidates: Iterable[Candidate], weights: Mapping[str, float]) -> list[Candidate]:
    """The same cause comes first, so that no recent look-alike can bury an old case."""
    return sorted(candidates, key=lambda found: (found.is_surely_same, found.score(weights), found.id), reverse=True)


def candidates_for(report: Report, corpus: Corpus, also: Iterable[int] = ()) -> list[Candidate]:
    line_counts = corpus.counts([EVERY_THREAD, *line_keys(report.text)])
    total = line_counts.get(EVERY_THREAD, 0)
    common = max(_BOILERPLATE_THREADS, _BOILERPLATE_SHARE * total)
    query = profile_of(report, lambda line: line_counts.get(line, 0) > common)
    counts = dict(corpus.counts(query.vector))
    profiles = corpus.profiles({*_shortlist(query, corpus, counts, total), *also})
    counts |= corpus.counts({term for found in profiles.values() for term in found.vector} - query.vector.keys())
    rarity = _Rarity({term: _idf(count, total) for term, count in counts.items()}, _idf(0, total))
    # A pair that most candidates hold is a template's.
    pair_counts = Counter(pair for found in profiles.values() for pair in found.pairs if pair in query.pairs)
    pair_rarity = {pair: _idf(count, len(profiles)) for pair, count in pair_counts.items()}
    comparer = _Comparer(query, rarity, pair_rarity)
    return _with_crowds_thinned([comparer.candidate(pk, found) for pk, found in profiles.items()])


def _with_crowds_thinned(candidates: list[Candidate]) -> list[Candidate]:
    """A line that many threads share may be a symptom of many faults, so only its best few lead whatever the score."""
    by_cause = defaultdict(list)
    for found in ranked(candidates, shipped_weights()):
        if found.agreement and found.is_surely_same:
            by_cause[found.agreement.mine.signature].append(found.id)
    rest = {pk for ids in by_cause.values() if len(ids) > _CROWD for pk in ids[_LEADERS_OF_A_CROWD:]}
    return [replace(found, is_crowded_out=True) if found.id in rest else found for found in candidates]


def _idf(count: int, total: int) -> float:
    return math.log(1 + (total + 1) / max(count, 1))


def _days_between(earlier: datetime, later: datetime) -> float:
    return abs((later - earlier).total_seconds()) / 86_400


def _shortlist(query: Profile, corpus: Corpus, counts: Mapping[int, int], total: int) -> set[int]:
    affordable: Vector = {}
    spent = 0
    for term in sorted(query.vector, key=lambda term: counts.get(term, 0)):
        if spent > _POSTINGS_BUDGET:
            break
        affordable[term] = math.ceil(query.vector[term] * _idf(counts.get(term, 0), total) ** 2 / 100)
        spent += counts.get(term, 0)
    closest = corpus.closest(affordable) if affordable else []
    recent = sorted(closest[_BY_TEXT:], key=lambda row: -row[1] / (1 + _days_between(row[2], query.created_at)) ** 0.25)
    # Fetched by signature too: the commonest failure has the commonest words.
    twins = corpus.with_signatures([cause.signature for cause in query.causes if not cause.is_vague])
    return {*(row[0] for row in closest[:_BY_TEXT] + recent[:_BY_TEXT_AND_AGE]), *twins}


class _Rarity(dict[int, float]):
    def __init__(self, known: Mapping[int, float], unseen: float) -> None:
        super().__init__(known)
        self.unseen = unseen

    def __missing__(self, term: int) -> float:
        return self.unseen


class _Comparer:
    def __init__(self, query: Profile, rarity: _Rarity, pair_rarity: Mapping[int, float]) -> None:
        self.query, self.rarity, self.pair_rarity = query, rarity, pair_rarity
        self.weighted = {term: weight * rarity[term] for term, weight in query.vector.items()}
        self.length = math.hypot(*self.weighted.values()) or 1
        self.codes = {code for cause in query.causes for code in cause.codes}

    def candidate(self, pk: int, other: Profile) -> Candidate:
        query, rarity = self.query, self.rarity
        shared = self.weighted.keys() & other.vector.keys()
        product = sum(self.weighted[term] * other.vector[term] * rarity[term] for term in shared)
        cosine = product / self.length / (math.hypot(*(w * rarity[term] for term, w in other.vector.items())) or 1)
        my_title, their_title = _title_terms(query.title), _title_terms(other.title)
        my_letters, their_letters = _trigrams(query.title), _trigrams(other.title)
        letters = len(my_letters & their_letters)
        agreement = best_agreement(query.causes, other.causes)
        features = {
            "cosine": cosine,
            "log_cosine": math.log(cosine + 0.02),
            "coverage": sum(self.weighted[term] ** 2 for term in shared) / self.length**2,
            "density": sum(self.weighted[term] * other.vector[term] for term in shared) / self.length / UNIT,
            "rarest_shared": sum(sorted(map(rarity.__getitem__, shared))[-3:]) / 3 / rarity.unseen,
            "shared_rarity": math.log1p(self._mass(shared)),
            "shared_title_rarity": math.log1p(self._mass((my_title | their_title) & shared)),
            "shared_pairs": math.log1p(sum(self.pair_rarity.get(pair, 0) for pair in other.pairs) / 5),
            "title_letters": 2 * letters / (len(my_letters) + len(their_letters) or 1),
            "title_within_title": letters / (5 + min(len(my_letters), len(their_letters))),
            "their_title_in_mine": self._mass(their_title & query.vector.keys()) / (self._mass(their_title) or 1),
            "cause_likeness": agreement.confidence * agreement.likeness**2 if agreement else 0,
            "both_have_causes": query.causes[0].confidence * other.causes[0].confidence if agreement else 0,
            "shared_code": float(any(code in self.codes for cause in other.causes for code in cause.codes[:1])),
            "size": math.log(10 + len(other.vector)),
            "size_gap": abs(math.log((10 + len(other.vector)) / (10 + len(query.vector)))),
            "age": math.log1p(_days_between(other.created_at, query.created_at) / 30),
        }
        return Candidate(pk, other, agreement, features)

    def _mass(self, found: Iterable[int]) -> float:
        """How much these terms tell, where one that no other thread holds counts 1."""
        return sum(self.rarity[term] ** 2 for term in found) / self.rarity.unseen**2


@lru_cache(maxsize=4_096)
def _title_terms(title: str) -> frozenset[int]:
    return frozenset(terms.term_hash(term) for term in terms.counts_in(title) if not terms.is_volatile(term))


@lru_cache(maxsize=1_024)
def _trigrams(title: str) -> frozenset[str]:
    text = f" {' '.join(terms.words(title)).casefold()} "
    return frozenset(text[index : index + 3] for index in range(len(text) - 2))
