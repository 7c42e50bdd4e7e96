"""The postings index."""

import secrets
import struct
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import itemgetter
from typing import Any

import numpy as np
from django.db import connection
from django.db.models import Exists, OuterRef, Q, QuerySet, Sum
from numpy.typing import NDArray

from issues.models import FixBasis, Thread
from issues.models.threads import ThreadQuerySet
from kb.matching.packed import pack, unpack
from kb.matching.profile import Profile, Vector
from kb.matching.ranking import EVERY_THREAD, MAX_BY_SIGNATURE, MAX_CLOSEST, Neighbour
from kb.matching.sameness import Weights, shipped_sameness, shipped_version
from kb.models import Cause, IndexEntry, Posting, Refit
from kb.search.counts import counts_of, leave_changes
from kb.search.profiles import profiles_of
from kb.search.scopes import PUBLIC, salt_of, scopes_of
from kb.search.sql import Timestamp, batches, picked, rows_of

Alternatives = Sequence[Collection[int]]  # Met by a thread that holds all the terms of one.

_MAX_REQUIREMENTS = 16
_FIRST_LOOK = 800
_SPARSE = 0.1
_MAX_FIXED_BY_SIGNATURE = 10
_FEW = 20_000


def store(threads: Sequence[tuple[Thread, Profile, set[int]]]) -> None:
    """Make the index hold exactly these profiles and terms. The caller has locked the threads."""
    entries = [
        IndexEntry(
            thread_id=thread.pk,
            stamp=secrets.randbits(31),
            scopes=scopes_of(thread),
            vector=pack(profile.vector),
            search_only=pack(dict.fromkeys(searchable - profile.vector.keys(), 0)),
            pairs=_pack_keys(profile.pairs),
            lines=_pack_keys(profile.lines),
        )
        for thread, profile, searchable in threads
    ]
    old = IndexEntry.objects.in_bulk([entry.pk for entry in entries])
    fields = ["stamp", "scopes", "vector", "search_only", "pairs", "lines"]
    IndexEntry.objects.bulk_create(
        entries, update_conflicts=True, update_fields=fields, unique_fields=["thread"]
    )
    _replace([(old.get(entry.pk) or IndexEntry(), entry) for entry in entries])


def on_entry_deleted(instance: IndexEntry, **kwargs: Any) -> None:
    _replace([(instance, IndexEntry(thread_id=instance.thread_id))])


@dataclass(frozen=True)
class SiteCorpus:
    """Some of the site's threads as a `Corpus`.

    They are filtered before any cut, so those that a reader cannot see crowd out none.
    """

    threads: ThreadQuerySet
    scopes: Sequence[int]
    # If false, a thread that is far down the whole site's order is found by its failure alone.
    is_thorough: bool = True

    def counts(self, keys: Iterable[int]) -> dict[int, int]:
        if self.scopes == [PUBLIC]:
            return counts_of(keys)
        terms = {key ^ salt_of(scope): key for key in keys for scope in self.scopes}
        totals: Counter[int] = Counter()
        for salted, count in counts_of(terms).items():
            totals[terms[salted]] += count
        return totals

    def closest(self, query: Vector) -> list[Neighbour]:
        """Score the whole site, then check its best in batches until enough are allowed."""
        found: list[Neighbour] = []
        unchecked = _scored(query)
        if not self.is_thorough:
            unchecked = unchecked[:_FIRST_LOOK]
        batch_size = _FIRST_LOOK
        while len(unchecked) and len(found) < MAX_CLOSEST:
            scores = dict(unchecked[:batch_size].tolist())
            unchecked = unchecked[batch_size:]
            times = dict(picked(self.threads, scores).values_list("pk", Timestamp("created_at")))
            found += [
                Neighbour(pk, score, times[pk]) for pk, score in scores.items() if pk in times
            ]
            is_sparse = len(times) < _SPARSE * batch_size
            if is_sparse and len(unchecked) and self._ids_if_few is not None:
                unchecked = unchecked[np.isin(unchecked[:, 0], self._ids_if_few)]
            else:
                batch_size *= 2
        return found[:MAX_CLOSEST]

    @cached_property
    def _ids_if_few(self) -> list[int] | None:
        ids = list(self.threads.order_by().values_list("pk", flat=True)[:_FEW])
        return ids if len(ids) < _FEW else None

    def with_failures(self, keys: Collection[str]) -> Iterable[int]:
        """Give each failure its own share, so that a common one leaves room for a rare one."""
        allowed = Cause.objects.filter(self.threads.as_filter("thread"))
        for key in keys:
            causes = allowed.with_failure(key)
            newest = causes.order_by("-thread").values_list("thread", "is_asked_about")
            found = dict(newest[:MAX_BY_SIGNATURE])
            # Threads that only mention it must not crowd out one whose answer is for it.
            if len(found) == MAX_BY_SIGNATURE and not all(found.values()):
                found.update(newest.filter(is_asked_about=True)[:MAX_BY_SIGNATURE])
            # Nor must those that were closed without a fix.
            if len(found) >= MAX_BY_SIGNATURE:
                fixed = newest.filter(is_asked_about=True, thread__fix_basis__in=FixBasis.values)
                found.update(fixed[:_MAX_FIXED_BY_SIGNATURE])
            yield from found

    def profiles(self, ids: Collection[int]) -> dict[int, Profile]:
        return profiles_of(ids)

    def sameness(self) -> Weights:
        return site_sameness()


def site_sameness() -> Weights:
    refit = Refit.objects.filter(shipped_version=shipped_version()).last()
    return refit.weights if refit else shipped_sameness()


def _scored(query: Vector) -> NDArray[np.int64]:
    """Return rows of id and score for threads with any term, best first. NumPy beats GROUP BY."""
    joined = (
        "string_agg({}::text, ',')" if connection.vendor == "postgresql" else "group_concat({})"
    )
    statement = f"""
        WITH wanted (term, weight) AS (VALUES {rows_of(query.items())})
        SELECT {joined.format("posting.thread_id")},
               {joined.format("(posting.weight * wanted.weight)")}
        FROM wanted JOIN kb_posting posting ON posting.term = wanted.term
        WHERE posting.weight > 0
    """  # noqa: S608
    with connection.cursor() as cursor:
        cursor.execute(statement)
        holders, products = (
            np.fromstring(column or "", np.int64, sep=",") for column in cursor.fetchone()
        )
    ids, places = np.unique(holders, return_inverse=True)
    scores = np.bincount(places, products).astype(np.int64)
    return np.column_stack((ids, scores))[np.argsort(scores, kind="stable")[::-1]]


class Holders:
    """The threads that meet every one of some requirements."""

    def __init__(self, requirements: Sequence[Alternatives], among: ThreadQuerySet) -> None:
        self.counts = counts_of({term for one in requirements for terms in one for term in terms})
        rarest, *others = sorted(requirements, key=self._cost)[:_MAX_REQUIREMENTS]
        self.terms = {term for one in (rarest, *others) for terms in one for term in terms}
        postings = Posting.objects.filter(term__in=[self._rarest(one)[0] for one in rarest])
        is_one_term = len(rarest) == len(rarest[0]) == 1
        for alternatives in others if is_one_term else [rarest, *others]:
            postings = postings.filter(Q(*map(self._holds_all, alternatives), _connector=Q.OR))
        self.postings = postings.filter(among.as_filter("thread"))

    def threads(self) -> QuerySet[Thread]:
        return Thread.objects.filter(pk__in=self.postings.values("thread"))

    def ranked(self, preferred: Collection[int], stretch: slice) -> list[int]:
        """Take a stretch of them, the newest first, and put its most relevant first."""
        ids = list(self.postings.order_by("-thread").values_list("thread").distinct()[stretch])
        scored = Posting.objects.filter(
            term__in={*self.terms, *preferred}, thread__in=[pk for (pk,) in ids]
        )
        rows = scored.values("thread").annotate(total=Sum("weight")).values_list("total", "thread")
        return [pk for _relevance, pk in sorted(rows, reverse=True)]

    def _rarest(self, terms: Collection[int]) -> list[int]:
        return sorted(terms, key=lambda term: self.counts.get(term, 0))[:_MAX_REQUIREMENTS]

    def _cost(self, alternatives: Alternatives) -> int:
        return sum(self.counts.get(self._rarest(terms)[0], 0) for terms in alternatives)

    def _holds_all(self, terms: Collection[int]) -> Q:
        return Q(*(Exists(_same_thread().filter(term=term)) for term in self._rarest(terms)))


def weights_of(term: int) -> dict[int, int]:
    """Return a term's weight in the newest threads that hold it, by thread id."""
    postings = Posting.objects.filter(term=term).order_by("-thread")
    return dict(postings.values_list("thread", "weight")[:_FEW])


def _same_thread() -> QuerySet[Posting]:
    return Posting.objects.filter(thread=OuterRef("thread"))


def _replace(entries: Sequence[tuple[IndexEntry, IndexEntry]]) -> None:
    postings: list[tuple[int, int, int]] = []
    changes: Counter[int] = Counter()
    for old, new in entries:
        had, has = (unpack(entry.search_only) | unpack(entry.vector) for entry in (old, new))
        for terms in batches([term for term, weight in had.items() if has.get(term) != weight]):
            Posting.objects.filter(thread=new.thread_id, term__in=terms).delete()
        postings += [
            (term, new.thread_id, weight) for term, weight in has.items() if had.get(term) != weight
        ]
        changes.subtract(_counted_keys(old, had))
        changes.update(_counted_keys(new, has))
    postings.sort(key=itemgetter(0))
    with connection.cursor() as cursor:
        for rows in batches(postings):
            cursor.execute(
                f"INSERT INTO kb_posting (term, thread_id, weight) VALUES {rows_of(rows)}"  # noqa: S608
            )
    leave_changes({term: step for term, step in changes.items() if step})


def _counted_keys(entry: IndexEntry, terms: Iterable[int]) -> list[int]:
    keys = {EVERY_THREAD, *terms, *_unpack_keys(entry.lines)}
    return [key ^ salt for salt in map(salt_of, entry.scopes) for key in keys]


def _pack_keys(keys: Collection[int]) -> bytes:
    return struct.pack(f"<{len(keys)}I", *sorted(keys))


def _unpack_keys(packed: bytes | memoryview) -> tuple[int, ...]:
    return struct.unpack(f"<{len(packed) // 4}I", packed)
