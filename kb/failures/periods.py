"""A stretch of days, and the spans that a chart cuts it into. Days are those of UTC."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import NamedTuple, Self

from dateutil.relativedelta import relativedelta

_MAX_SPANS = 40


class Step(NamedTuple):
    length: relativedelta
    days: int  # At most.
    label_format: str


_DAY = Step(relativedelta(days=1), 1, "%m-%d")
_WEEK = Step(relativedelta(weeks=1), 7, "%m-%d")
_MONTH = Step(relativedelta(months=1), 31, "%Y-%m")
_QUARTER = Step(relativedelta(months=3), 92, "%Y-%m")
_YEAR = Step(relativedelta(years=1), 366, "%Y")


@dataclass(frozen=True)
class Period:
    first: date
    last: date

    @classmethod
    def ending(cls, last: date, days: int) -> Self:
        return cls(last - timedelta(days=days - 1), last)

    @property
    def start(self) -> datetime:
        return datetime.combine(self.first, time.min, UTC)

    @property
    def end(self) -> datetime:
        """The first moment after it."""
        return datetime.combine(self.last + timedelta(days=1), time.min, UTC)

    @property
    def days(self) -> int:
        return (self.last - self.first).days + 1

    @property
    def previous(self) -> "Period":
        return Period.ending(self.first - timedelta(days=1), self.days)

    @property
    def thread_filters(self) -> dict[str, str]:
        return {
            "opened_since": self.first.isoformat(),
            "opened_before": self.end.date().isoformat(),
        }

    @property
    def step(self) -> Step:
        steps = (_DAY, _WEEK, _MONTH, _QUARTER)
        return next((step for step in steps if self.days <= _MAX_SPANS * step.days), _YEAR)

    def spans(self) -> Iterator["Period"]:
        """Yield its days, weeks, months, quarters or years. The first and last may be cut short."""
        first = self._start_of_step()
        while first <= self.last:
            following = first + self.step.length
            yield Period(max(first, self.first), min(following - timedelta(days=1), self.last))
            first = following

    def _start_of_step(self) -> date:
        first = self.first
        if self.step.days <= _WEEK.days:
            return first - timedelta(days=first.weekday() % self.step.days)
        months = self.step.length.months or 12
        return first.replace(month=first.month - (first.month - 1) % months, day=1)
