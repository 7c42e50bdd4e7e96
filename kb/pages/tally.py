"""Count a list's threads by status, category and so on."""

from collections import Counter
from collections.abc import Iterable
from hashlib import sha256
from typing import Any, NamedTuple

from django.core.cache import caches
from django.core.exceptions import EmptyResultSet
from django.db.models import QuerySet

from issues.models import AnalysisJob, Thread
from kb.search.counts import index_edition

Commonest = list[tuple[Any, int]]

MAX_COUNTED = 5_000
_MAX_VALUES = 6
_KEPT_SECONDS = 60  # Merging failures, for one, changes a filter's threads and leaves no job.
_MIN_KEPT = 200  # Fewer are quick to count, and a reader can check the total against the rows.
_FIELDS = (
    "status",
    "space",
    "label_names",
    "diagnosis__category",
    "diagnosis__toolchain",
    "diagnosis__environment",
)


class Tally(NamedTuple):
    total: int
    commonest: dict[str, Commonest]


def tally_of(threads: QuerySet[Thread]) -> Tally:
    """Count again only if a thread has changed. The query is in the key, with its access rules."""
    rows = threads.order_by("-pk").values_list(*_FIELDS, named=True)[:MAX_COUNTED]
    # Every change to a thread leaves a job, and the worker then stores it in the index.
    last_job = AnalysisJob.objects.values_list("pk").last()
    try:
        state = repr((rows.query.sql_with_params(), last_job, index_edition()))
    except EmptyResultSet:
        return _counted([], threads)
    key = f"tally:{sha256(state.encode(errors='replace')).hexdigest()}"
    tally: Tally | None = caches["fragments"].get(key)
    if tally is None:
        tally = _counted(list(rows), threads)
        if tally.total >= _MIN_KEPT:
            caches["fragments"].set(key, tally, _KEPT_SECONDS)
    return tally


def _counted(rows: list[Any], threads: QuerySet[Thread]) -> Tally:
    def commonest(values: Iterable[Any]) -> Commonest:
        return Counter(filter(None, values)).most_common(_MAX_VALUES)

    def facts(key: str) -> Commonest:
        environments = (row.diagnosis__environment or {} for row in rows)
        return commonest(f"{key}:{one[key]}" for one in environments if key in one)

    return Tally(
        total=len(rows) if len(rows) < MAX_COUNTED else threads.count(),
        commonest={
            "status": commonest(row.status for row in rows),
            "space": commonest(row.space for row in rows),
            "category": commonest(row.diagnosis__category for row in rows),
            "toolchain": commonest(row.diagnosis__toolchain for row in rows),
            "toolkit": facts("toolkit"),
            "chip": facts("chip"),
            "label": commonest(name for row in rows for name in row.label_names),
        },
    )
