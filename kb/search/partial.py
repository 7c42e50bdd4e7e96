"""The threads that hold most of a query's words, for when few hold them all."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from functools import cache
from typing import NamedTuple

from kb.matching.features import idf
from kb.matching.profile import UNIT
from kb.matching.ranking import EVERY_THREAD
from kb.search.concepts import Concept
from kb.search.index import SiteCorpus, weights_of
from kb.search.sql import picked

_MAX_CONCEPTS = 12
_MAX_TERMS_OF_A_WORDING = 4
_CHECKED_TOGETHER = 2_000
_PROMINENCE = 5  # A word of the title then counts about twice as much as one in a reply.


class Partial(NamedTuple):
    thread_id: int
    missing: list[Concept]


def holding_most(concepts: Sequence[Concept], corpus: SiteCorpus, limit: int) -> list[Partial]:
    """Return threads that lack some of the concepts but hold at least half, best first."""
    concepts = concepts[:_MAX_CONCEPTS]
    scores: dict[int, float] = defaultdict(float)
    holders = _holders_of_each(concepts)
    counts = corpus.counts([EVERY_THREAD, *(term for one in concepts for term in one.terms)])
    for concept, weights in zip(concepts, holders, strict=True):
        count = sum(min(counts.get(term, 0) for term in one) for one in concept.alternatives)
        rarity = idf(count, counts.get(EVERY_THREAD, 0))
        for pk, weight in weights.items():
            scores[pk] += rarity * (1 + _PROMINENCE * weight / UNIT)
    held = Counter(pk for weights in holders for pk in weights)
    enough = [pk for pk, count in held.items() if len(concepts) / 2 <= count < len(concepts)]
    enough.sort(key=lambda pk: (held[pk], scores[pk], pk), reverse=True)
    return [
        Partial(pk, [one for one, has in zip(concepts, holders, strict=True) if pk not in has])
        for pk in _first_allowed(enough, corpus, limit)
    ]


def _holders_of_each(concepts: Sequence[Concept]) -> list[dict[int, int]]:
    """Return each concept's weight in the threads that hold it, by thread id."""
    weights = cache(weights_of)

    def holding_all(terms: Collection[int]) -> dict[int, int]:
        first, *others = map(weights, sorted(terms)[:_MAX_TERMS_OF_A_WORDING])
        return {pk: first[pk] for pk in first if all(pk in other for other in others)}

    return [
        {pk: weight for terms in one.alternatives for pk, weight in holding_all(terms).items()}
        for one in concepts
    ]


def _first_allowed(ids: list[int], corpus: SiteCorpus, limit: int) -> list[int]:
    found: list[int] = []
    for start in range(0, len(ids), _CHECKED_TOGETHER):
        batch = ids[start : start + _CHECKED_TOGETHER]
        allowed = set(picked(corpus.threads, batch).values_list("pk", flat=True))
        found += [pk for pk in batch if pk in allowed]
        if len(found) >= limit:
            break
    return found[:limit]
