"""The postings index. No other module touches its tables."""

import math
import struct
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

from django.db import connection
from django.db.models import Exists, OuterRef, QuerySet, Subquery, Sum
from django.db.models.expressions import RawSQL

from issues.models import Thread
from kb.matching.terms import UNIT, Vector
from kb.models import IndexEntry, Posting, Term

_EVERY_THREAD = 0  # A term that all threads hold, so that its count is theirs.
_POSTINGS_BUDGET = 50_000
_MOST_CANDIDATES = 200
_MOST_REQUIRED_TERMS = 16
_ROWS_PER_STATEMENT = 2_000
_WEIGHTED_TERM = struct.Struct("<qh")


def store(thread: Thread, vector: Vector, searchable: set[int]) -> None:
    """Make the index hold exactly these terms for a thread. The caller holds the thread's lock."""
    entry = IndexEntry.objects.filter(thread=thread).first() or IndexEntry(thread=thread)
    search_only = dict.fromkeys(searchable - vector.keys(), 0)
    _replace(entry, search_only | vector, is_counted=not thread.private)
    entry.vector, entry.search_only, entry.is_counted = _pack(vector), _pack(search_only), not thread.private
    entry.save()


def on_entry_deleted(instance: IndexEntry, **kwargs: Any) -> None:
    _replace(instance, {}, is_counted=False)


def _weigh(vector: Vector) -> tuple[dict[int, float], list[int]]:
    """A query weighted by rarity, to unit length, and the rarest of its terms that the budget allows."""
    counts = _counts(vector)
    total = counts.get(_EVERY_THREAD, 0)
    weights = {
        term: weight * math.log(1 + (total + 1) / max(counts.get(term, 0), 1)) for term, weight in vector.items()
    }
    length = math.hypot(*weights.values())
    affordable, spent = [], 0
    for term in sorted(vector, key=lambda term: counts.get(term, 0)):
        if spent > _POSTINGS_BUDGET:
            break
        affordable.append(term)
        spent += counts.get(term, 0)
    return {term: weight / length for term, weight in weights.items()}, affordable


def similarities(vector: Vector, among: QuerySet[Thread], also: Iterable[int] = ()) -> dict[int, float]:
    """The cosine to each of the closest threads, and to each thread in `also`."""
    query, affordable = _weigh(vector)
    closest = _closest({term: math.ceil(query[term] * UNIT) for term in affordable}, among)
    entries = IndexEntry.objects.filter(thread__in={*closest, *also}).values_list("thread", "vector")
    return {
        thread_id: sum(query.get(term, 0) * weight for term, weight in _WEIGHTED_TERM.iter_unpack(packed)) / UNIT
        for thread_id, packed in entries
    }


def holding_all(required: Collection[int], preferred: Collection[int], among: QuerySet[Thread]) -> QuerySet[Any, int]:
    """Ids of the threads that hold every required term, most relevant first."""
    counts = _counts(required)
    rarest, *others = sorted(required, key=lambda term: counts.get(term, 0))[:_MOST_REQUIRED_TERMS]
    found = Posting.objects.filter(Exists(among.filter(pk=OuterRef("thread"))), term=rarest)
    same_thread = Posting.objects.filter(thread=OuterRef("thread"))
    for term in others:
        found = found.filter(Exists(same_thread.filter(term=term)))
    scored = same_thread.filter(term__in={rarest, *others, *preferred})
    relevance = Subquery(scored.values("thread").annotate(total=Sum("weight")).values("total"))
    return found.order_by(relevance.desc(), "-thread").values_list("thread", flat=True)


def _closest(query: Vector, among: QuerySet[Thread]) -> list[int]:
    """Threads are filtered before the cut, so hidden ones never crowd out visible ones."""
    if not query:
        return []
    allowed, parameters = among.filter(pk=RawSQL("scored.thread_id", ())).values("pk").query.sql_with_params()
    statement = f"""
        WITH wanted (term, weight) AS (VALUES {_rows(query.items())})
        SELECT scored.thread_id FROM (
            SELECT posting.thread_id, SUM(posting.weight * wanted.weight) AS score
            FROM wanted JOIN kb_posting posting ON posting.term = wanted.term
            WHERE posting.weight > 0
            GROUP BY posting.thread_id
        ) scored
        WHERE EXISTS ({allowed})
        ORDER BY scored.score DESC, scored.thread_id DESC
        LIMIT {_MOST_CANDIDATES}
    """  # noqa: S608
    with connection.cursor() as cursor:
        cursor.execute(statement, parameters)
        return [thread_id for (thread_id,) in cursor.fetchall()]


def _replace(entry: IndexEntry, new: Vector, *, is_counted: bool) -> None:
    old = _unpack(entry.search_only) | _unpack(entry.vector)
    for terms in _batches([term for term, weight in old.items() if new.get(term) != weight]):
        Posting.objects.filter(thread=entry.thread_id, term__in=terms).delete()
    postings = [(term, entry.thread_id, weight) for term, weight in new.items() if old.get(term) != weight]
    before = {_EVERY_THREAD, *old} if entry.is_counted else set()
    after = {_EVERY_THREAD, *new} if is_counted else set()
    # In one order for all writers, or two of them deadlock on PostgreSQL.
    steps = [(term, 1 if term in after else -1) for term in sorted(before ^ after)]
    with connection.cursor() as cursor:
        for rows in _batches(postings):
            cursor.execute(f"INSERT INTO kb_posting (term, thread_id, weight) VALUES {_rows(rows)}")  # noqa: S608
        for rows in _batches(steps):
            cursor.execute(
                f"INSERT INTO kb_term (hash, threads) VALUES {_rows(rows)} "  # noqa: S608
                "ON CONFLICT (hash) DO UPDATE SET threads = kb_term.threads + excluded.threads"
            )


def _counts(terms: Iterable[int]) -> dict[int, int]:
    return dict(Term.objects.filter(hash__in=[_EVERY_THREAD, *terms]).values_list("hash", "threads"))


def _rows(rows: Iterable[tuple[int, ...]]) -> str:
    """SQL rows. The `d` format takes integers alone, so no text can reach a statement this way."""
    return ",".join("(" + ",".join(f"{value:d}" for value in row) + ")" for row in rows)


def _batches(rows: Sequence[Any]) -> Iterator[Sequence[Any]]:
    return (rows[start : start + _ROWS_PER_STATEMENT] for start in range(0, len(rows), _ROWS_PER_STATEMENT))


def _pack(vector: Vector) -> bytes:
    return b"".join(_WEIGHTED_TERM.pack(*pair) for pair in sorted(vector.items()))


def _unpack(packed: bytes | memoryview) -> Vector:
    return dict(_WEIGHTED_TERM.iter_unpack(packed))
