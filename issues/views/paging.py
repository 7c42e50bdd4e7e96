from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest

_LAST_PAGE = 100_000
_MAX_DIGITS = 18


@dataclass(frozen=True)
class Page:
    rows: list[Any]
    number: int
    has_next: bool

    def __iter__(self) -> Iterator[Any]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)


def page_of(request: HttpRequest, rows: QuerySet[Any] | Sequence[Any], size: int) -> Page:
    """Django's Paginator would count every row, which takes longer the larger a site grows."""
    typed = request.GET.get("page", "")[:10]
    number = min(max(int(typed), 1), _LAST_PAGE) if typed.isdecimal() else 1
    found = list(rows[(number - 1) * size : number * size + 1])
    return Page(found[:size], number, len(found) > size)


def number_in(request: HttpRequest, name: str) -> int | None:
    """Return an id from the query string, or None if it holds anything else."""
    typed = request.GET.get(name, "")
    return int(typed) if typed.isdecimal() and len(typed) <= _MAX_DIGITS else None
