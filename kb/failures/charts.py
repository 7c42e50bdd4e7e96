"""Lay out a bar chart over time. Places are percentages, so it fits any width with no script."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from django.urls import reverse
from django_stubs_ext import StrOrPromise

from kb.failures.periods import Period

_MAX_DATE_LABELS = 5
_MAX_TICKS = 4
_BAR_SHARE = 0.76
_MAX_BAR_WIDTH = 8


class Series(NamedTuple):
    name: str  # Its class in the style sheet.
    label: StrOrPromise
    counts: Sequence[int]  # One for each span of the period.


class Piece(NamedTuple):
    series: Series
    value: int
    y: float
    height: float


class Bar(NamedTuple):
    span: Period
    url: str
    x: float
    width: float
    pieces: list[Piece]


class Label(NamedTuple):
    text: str
    place: float


@dataclass(frozen=True)
class Chart:
    series: Sequence[Series]
    bars: list[Bar]
    dates: list[Label]
    ticks: list[Label]


def counts_by_span(moments: Iterable[datetime], period: Period) -> list[int]:
    """Count moments, which must lie within the period."""
    starts = [span.start for span in period.spans()]
    counts = [0] * len(starts)
    for moment in moments:
        counts[bisect_right(starts, moment) - 1] += 1
    return counts


def chart_of(
    period: Period, series: Sequence[Series], filters: Mapping[str, str | int] | None = None
) -> Chart:
    """Stack the series. With `filters`, each bar leads to those threads of its span."""
    spans = list(period.spans())
    tick = _tick_for(max(map(sum, zip(*(one.counts for one in series), strict=True))))
    top = tick * _MAX_TICKS
    slot = 100 / len(spans)
    width = min(slot * _BAR_SHARE, _MAX_BAR_WIDTH)
    bars = [
        Bar(
            span=span,
            url="" if filters is None else threads_url(span, **filters),
            x=slot * (index + 0.5) - width / 2,
            width=width,
            pieces=_stacked(series, index, top),
        )
        for index, span in enumerate(spans)
    ]
    labelled = range(0, len(spans), math.ceil(len(spans) / _MAX_DATE_LABELS))
    date_format = period.step.label_format
    return Chart(
        series=series,
        bars=[bar for bar in bars if bar.pieces],
        dates=[Label(f"{spans[n].first:{date_format}}", slot * (n + 0.5)) for n in labelled],
        ticks=[Label(str(count), 100 - 100 * count / top) for count in range(0, top + 1, tick)],
    )


def threads_url(period: Period, **filters: str | int) -> str:
    return reverse("threads", query={**filters, **period.thread_filters})


def _tick_for(tallest: int) -> int:
    """Return a round step of which four reach the tallest bar."""
    least = max(math.ceil(tallest / _MAX_TICKS), 1)
    unit = int(10 ** math.floor(math.log10(least)))
    return math.ceil(least / unit) * unit


def _stacked(series: Sequence[Series], index: int, top: int) -> list[Piece]:
    pieces = []
    y = 100.0
    for one in series:
        if count := one.counts[index]:
            height = 100 * count / top
            y -= height
            pieces.append(Piece(one, count, y, height))
    return pieces
