"""The commonest unsolved failures, and the feedback on links, over the last twelve weeks."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date, timedelta

from django.db.models import Max, Q
from django.utils import timezone

from issues import access
from issues.models.threads import UNSOLVED
from kb.failures.charts import counts_by_span
from kb.failures.periods import Period
from kb.failures.sightings import Sightings
from kb.failures.summaries import summaries_of
from kb.models import Feedback

FEEDBACK = (Feedback.Kind.SOLVED, Feedback.Kind.TRIED, Feedback.Kind.DIFFERENT)
_WEEKS = 12
_MAX_FAILURES = 10


@dataclass(frozen=True)
class CommonFailure:
    failure: int
    text: str
    thread: int  # The newest.
    threads: int
    affected: int
    weekly: list[int]  # Threads opened that are still unsolved.


def last_weeks() -> Period:
    today = timezone.now().date()
    return Period(today - timedelta(weeks=_WEEKS - 1, days=today.weekday()), today)


def mondays() -> list[date]:
    return [week.first for week in last_weeks().spans()]


def commonest_unsolved(viewer: access.Viewer) -> list[CommonFailure]:
    """Count each failure's unsolved threads alone, and the people in those."""
    visible = Sightings.visible_to(viewer)
    unsolved = visible.in_threads(Q(thread__status__in=UNSOLVED))
    people = unsolved.people_counts()
    threads = unsolved.thread_counts()
    newest = dict(unsolved.members.values_list("failure").annotate(Max("thread")))
    ordered = sorted(newest, key=lambda pk: (people[pk], threads[pk], newest[pk]), reverse=True)
    ids = ordered[:_MAX_FAILURES]
    top = unsolved.of_failures(ids)
    period = last_weeks()
    opened = defaultdict(list)
    recent = top.between(period.start, period.end).members
    for failure_id, moment in recent.values_list("failure", "thread__created_at"):
        opened[failure_id].append(moment)
    titles = {one.group.pk: one.title for one in summaries_of(ids, visible)}
    return [
        CommonFailure(
            pk, title, newest[pk], threads[pk], people[pk], counts_by_span(opened[pk], period)
        )
        for pk, title in titles.items()
    ]


def feedback_by_span(viewer: access.Viewer, period: Period) -> dict[str, list[int]]:
    feedback = Feedback.objects.filter(
        access.is_visible_to(viewer, "thread"),
        access.is_visible_to(viewer, "target"),
        created_at__gte=period.start,
        created_at__lt=period.end,
    )
    moments = defaultdict(list)
    for kind, moment in feedback.values_list("kind", "created_at"):
        moments[kind].append(moment)
    return {kind.value: counts_by_span(moments[kind], period) for kind in FEEDBACK}
