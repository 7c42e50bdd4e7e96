"""Pieces of the index's hand-written statements."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import starmap
from typing import Any

from django.db.models import FloatField, Func, QuerySet
from django.db.models.expressions import RawSQL

from issues.models import Thread
from issues.models.threads import ThreadQuerySet

_ROWS_PER_STATEMENT = 2_000


class Timestamp(Func):
    template = "date_part('epoch', %(expressions)s)"
    output_field = FloatField()

    def as_sqlite(self, compiler: Any, connection: Any, **options: Any) -> Any:
        template = "((julianday(%(expressions)s) - 2440587.5) * 86400)"
        return self.as_sql(compiler, connection, template=template, **options)


def listed(ids: Collection[int]) -> RawSQL:
    """Return ids for an `in` filter as one expression. Django prepares a list's one by one."""
    return RawSQL(",".join(map("{:d}".format, ids)) or "NULL", ())  # noqa: S611


def picked(among: ThreadQuerySet, ids: Collection[int]) -> QuerySet[Thread]:
    """Return `among.filter(pk__in=ids)`, put so that SQLite does not walk a status's threads."""
    return Thread.objects.filter(among.as_filter("pk"), pk__in=listed(ids))


def rows_of(rows: Iterable[tuple[int, ...]]) -> str:
    """SQL rows. The `d` format takes integers alone, so no text can reach a statement this way."""
    rows = list(rows)
    template = f"({','.join(['{:d}'] * len(rows[0]))})"
    return ",".join(starmap(template.format, rows))


def batches(rows: Sequence[Any]) -> Iterator[Sequence[Any]]:
    return (
        rows[start : start + _ROWS_PER_STATEMENT]
        for start in range(0, len(rows), _ROWS_PER_STATEMENT)
    )
