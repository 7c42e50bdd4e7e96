"""The features of a match's score. Some compare a candidate with the query's other candidates."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import datetime

import numpy as np
from numpy.typing import NDArray

from kb.matching.agreement import Agreement
from kb.matching.lines import line_terms, respellings, trigrams
from kb.matching.packed import Hashes
from kb.matching.profile import UNIT, Profile
from kb.matching.tables import Column, Sets, places_in

Counts = Callable[[list[int]], Mapping[int, int]]  # How many threads hold each of some terms.

_MAX_COMPARED_TERMS = 2_000
_ROUNDING = 1e-4
_USUAL_TERMS = 75
_SHORT_CAUSE_MASS = 0.1  # Keeps a cause of a few common words from counting in full.


def idf(count: int, total: int) -> float:
    return math.log(1 + (total + 1) / max(count, 1))


def days_between(earlier: datetime, later: datetime) -> float:
    return abs((later - earlier).total_seconds()) / 86_400


class Comparison:
    """A query beside its candidates. Each feature is a column, with a row for each candidate."""

    def __init__(
        self, query: Profile, others: Sequence[Profile], counts: Counts, total: int
    ) -> None:
        self.query = query
        self.others = others
        # The query is row 0 here.
        self.vectors = Sets([one.packed.terms for one in (query, *others)])
        self.weights = np.concatenate([one.packed.weights for one in (query, *others)])
        self.known, self.places = np.unique(self.vectors.hashes, return_inverse=True)
        self.counts = counts(known := self.known.tolist())
        self.rarities = _idfs(np.fromiter(map(self.counts.__getitem__, known), np.int64), total)
        self.unseen = idf(0, total)

    def features(self, agreements: Sequence[Agreement | None]) -> list[dict[str, float]]:
        columns = dict([*self._of_the_whole(agreements), *self._of_the_words(), *self._of_causes()])
        rows = np.column_stack(list(columns.values())).tolist()
        return [dict(zip(columns, row, strict=True)) for row in rows]

    def _of_the_whole(self, agreements: Sequence[Agreement | None]) -> Iterator[tuple[str, Column]]:
        query = self.query
        cosines, between = self._cosines()
        ages = np.array([days_between(one.created_at, query.created_at) for one in self.others])
        causes = np.array(
            [pair.confidence * pair.likeness**2 if pair else 0 for pair in agreements]
        )
        log_cosines = np.log(cosines + 0.02)
        to_beat = cosines[:, None] + _ROUNDING
        yield "cosine", cosines
        yield "log_cosine", log_cosines
        yield "log_cosine_by_size", log_cosines * math.log((10 + len(query.vector)) / _USUAL_TERMS)
        # A thread that is closer to many others than to the query is about their topic.
        yield "closer_to_others", np.log1p((between > to_beat).sum(axis=1))
        is_closer_and_newer = (cosines > to_beat) & (ages < ages[:, None])
        yield "closer_and_newer", np.log1p(is_closer_and_newer.sum(axis=1))
        yield "cause_likeness", causes / math.sqrt(1 + causes.sum())
        yield "age", np.log1p(ages / 30)

    def _cosines(self) -> tuple[Column, NDArray[np.float32]]:
        """Return the candidates' cosines with the query, and with one another."""
        rows = self.vectors.rows
        columns = self.places
        weights = self.weights * self.rarities[columns]
        weights /= np.sqrt(self.vectors.sums(weights**2))[rows]
        with_query = self.vectors.sums(
            weights * np.bincount(columns, weights * (rows == 0))[columns]
        )
        # Only the terms that add most to these products, so that the table stays small.
        worth = np.bincount(columns, weights) ** 2 - np.bincount(columns, weights**2)
        shared = np.flatnonzero(worth)
        best = shared[np.argsort(-worth[shared], kind="stable")[:_MAX_COMPARED_TERMS]]
        places = np.full(len(self.known), len(best))
        places[best] = np.arange(len(best))
        table = np.zeros((len(with_query), len(best) + 1), np.float32)
        table[rows, places[columns]] = weights
        between = table[1:, :-1] @ table[1:, :-1].T
        np.fill_diagonal(between, 0)
        return with_query[1:], between

    def _of_the_words(self) -> Iterator[tuple[str, Column]]:
        query = self.query
        count = len(self.others)
        # These tables have a column for each of the query's terms.
        mine = query.packed.terms
        their_weights = self.vectors.table(mine, self.weights)[1:]
        shared = np.sign(their_weights)
        titles = Sets([line_terms(one.title) for one in self.others])
        in_their_title = titles.table(mine)
        in_a_title = np.maximum(in_their_title, places_in(line_terms(query.title), mine)[1])
        rarity = self._rarity(mine)
        mass = self._masses(mine)
        weighted = query.packed.weights * rarity
        yield "density", their_weights @ weighted / (np.linalg.norm(weighted) or 1) / UNIT

        # A term that often stands in titles names a topic. Small talk and settings seldom do.
        held = shared.sum(axis=0)
        titled = in_their_title.sum(axis=0)
        topical = (titled + 0.3) / (np.maximum(held, titled) + 2)
        topic = topical * weighted**2
        yield "topic_coverage", shared @ topic / (topic.sum() or 1)
        rare_topic = 5 * topical * (_idfs(held, count) / idf(0, count)) ** 2
        yield "shared_topics", np.log1p(shared @ rare_topic)
        yield "rarest_shared", np.sort(shared * rarity)[:, -3:].sum(axis=1) / 3 / self.unseen
        yield "shared_rarity", np.log1p(shared @ mass)
        yield "shared_title_rarity", np.log1p((shared * in_a_title) @ mass)

        my_respellings = np.setdiff1d(respellings(query.title), mine, assume_unique=True)
        theirs_respelt = Sets([respellings(one.title) for one in self.others]).table(mine)
        respelt = self._mass_held(my_respellings) + (theirs_respelt * (1 - shared)) @ mass
        yield "shared_respellings", np.log1p(respelt)
        # A pair that most candidates hold is a template's.
        pairs = Sets([one.pair_hashes for one in self.others]).table(query.pair_hashes)
        yield "shared_pairs", np.log1p(pairs @ _idfs(pairs.sum(axis=0), count) / 5)

        my_letters = trigrams(query.title)
        their_letters = Sets([trigrams(one.title) for one in self.others])
        letters = their_letters.sums(places_in(my_letters, their_letters.hashes)[1])
        yield "title_letters", 2 * letters / np.maximum(len(my_letters) + their_letters.sizes, 1)
        yield "title_within_title", letters / (5 + np.minimum(len(my_letters), their_letters.sizes))
        whole_titles = titles.sums(self._masses(titles.hashes))
        yield "their_title_in_mine", in_their_title @ mass / np.where(whole_titles, whole_titles, 1)

    def _of_causes(self) -> Iterator[tuple[str, Column]]:
        """Tell how fully each side holds the other's first cause, whatever its own cause is."""
        query = self.query
        mine = _cause_terms(query)
        share = self._mass_held(mine) / (self._masses(mine).sum() + _SHORT_CAUSE_MASS)
        yield "my_cause_in_theirs", _confidence(query) * share**2
        theirs = Sets([_cause_terms(one) for one in self.others])
        masses = self._masses(theirs.hashes)
        held = theirs.sums(masses * places_in(query.packed.terms, theirs.hashes)[1])
        confidences = np.array([_confidence(one) for one in self.others])
        share = held / (theirs.sums(masses) + _SHORT_CAUSE_MASS)
        yield "their_cause_in_mine", confidences * share**2
        yield "both_have_causes", _confidence(query) * confidences
        codes = {code for cause in query.causes for code in cause.codes}
        leading = (
            [code for cause in one.causes for code in cause.codes[:1]] for one in self.others
        )
        yield "shared_code", np.array([not codes.isdisjoint(own) for own in leading], np.float64)

    def _rarity(self, terms: Hashes) -> Column:
        places, is_known = places_in(self.known, terms)
        rarity = np.full(len(terms), self.unseen)
        rarity[is_known] = self.rarities[places[is_known]]
        return rarity

    def _masses(self, terms: Hashes) -> Column:
        """Return each term's squared rarity, where one that no other thread holds counts 1."""
        return (self._rarity(terms) / self.unseen) ** 2

    def _mass_held(self, terms: Hashes) -> Column:
        """Return how much of some terms' mass each candidate holds."""
        places, is_known = places_in(self.known, terms)
        masses = np.zeros(len(self.known))
        masses[places[is_known]] = self._masses(terms)[is_known]
        return self.vectors.sums(masses[self.places])[1:]


def _idfs(counts: NDArray[np.generic], total: int) -> Column:
    rarities: Column = np.log1p((total + 1) / np.maximum(counts, 1))
    return rarities


def _cause_terms(profile: Profile) -> Hashes:
    return line_terms(profile.causes[0].text if profile.causes else "")


def _confidence(profile: Profile) -> float:
    return profile.causes[0].confidence if profile.causes else 0
