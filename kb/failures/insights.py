"""What kept failing in a period, and whether the site helped."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import median_low
from typing import Any, NamedTuple

from django.db.models import Count, Min

from issues import access
from issues.models.threads import ThreadQuerySet
from kb.failures.filters import has_outcome
from kb.failures.periods import Period
from kb.failures.regressions import fixed_versions, regressed_ids
from kb.failures.sightings import Sightings
from kb.failures.summaries import Summary, summaries_of

_MAX_LISTED = 8
_MIN_RISE = 2
_MIN_RECURRENCES = 2


class Trend(NamedTuple):
    failure: Summary
    threads: int  # Opened in the period.
    runs: int
    threads_before: int  # In as many days before it.
    runs_before: int


class Wait(NamedTuple):
    median_seconds: int | None
    threads: int


@dataclass(frozen=True)
class Insights:
    period: Period
    threads: int
    first_reply: Wait
    fix: Wait
    asked_here: int  # An imported thread was shown nothing.
    shown_a_fix: int
    solved_by_a_link: int
    top: list[Trend]
    new: list[Trend]
    rising: list[Trend]
    regressed: list[Trend]
    without_article: list[Trend]


def opened_in(period: Period, viewer: access.Viewer) -> ThreadQuerySet:
    return access.visible_to(viewer).filter(created_at__gte=period.start, created_at__lt=period.end)


def insights_for(viewer: access.Viewer, period: Period) -> Insights:
    threads = opened_in(period, viewer)
    counts = threads.aggregate(
        threads=Count("pk"),
        asked_here=Count("pk", filter=has_outcome("asked-here")),
        shown_a_fix=Count("pk", filter=has_outcome("shown-a-fix")),
        solved_by_a_link=Count("pk", filter=has_outcome("solved-by-a-link")),
    )
    trends: dict[str, Any] = _trends(Sightings.visible_to(viewer), period)
    return Insights(
        period=period,
        first_reply=_wait(threads.filter(has_outcome("answered")), "diagnosis__seconds_to_reply"),
        fix=_wait(threads.filter(has_outcome("fixed")), "diagnosis__seconds_to_fix"),
        **counts,
        **trends,
    )


def _wait(threads: ThreadQuerySet, field: str) -> Wait:
    seconds = list(threads.values_list(field, flat=True))
    return Wait(median_low(seconds) if seconds else None, len(seconds))


def _trends(sightings: Sightings, period: Period) -> dict[str, list[Trend]]:
    within = sightings.between(period.start, period.end)
    before = sightings.between(period.previous.start, period.start)
    counts = [
        within.thread_counts(),
        within.run_counts(),
        before.thread_counts(),
        before.run_counts(),
    ]
    threads, runs, threads_before, runs_before = counts
    # A run that opened a thread is one sighting, and not two.
    seen = threads | runs
    seen_before = threads_before | runs_before
    beginnings = sightings.of_failures(seen).members.values_list("failure")
    firsts = beginnings.annotate(Min("thread"), Min("thread__created_at"))
    first_thread = {pk: thread_id for pk, thread_id, _moment in firsts}
    old = {pk for pk, _thread_id, moment in firsts if moment < period.start}
    described = sightings.members.filter(thread__known_issue_hits__known_issue__published=True)
    has_article = set(described.values_list("failure", flat=True).distinct())
    rises = seen - seen_before
    back = regressed_ids(within, fixed_versions(sightings.of_failures(seen)))

    def most(ids: Iterable[int], counts: Counter[int]) -> list[int]:
        ordered = sorted(ids, key=lambda pk: (counts[pk], first_thread.get(pk, 0)), reverse=True)
        return ordered[:_MAX_LISTED]

    chosen = {
        "top": most(seen, seen),
        "new": most(seen.keys() - old, seen),
        "rising": most((pk for pk in old & rises.keys() if rises[pk] >= _MIN_RISE), rises),
        "regressed": most(back, seen),
        "without_article": most(
            (pk for pk in seen.keys() - has_article if seen[pk] >= _MIN_RECURRENCES), seen
        ),
    }
    ids = list({pk for listed in chosen.values() for pk in listed})
    failures = {one.group.pk: one for one in summaries_of(ids, sightings)}
    return {
        name: [
            Trend(failures[pk], *(count[pk] for count in counts)) for pk in listed if pk in failures
        ]
        for name, listed in chosen.items()
    }
