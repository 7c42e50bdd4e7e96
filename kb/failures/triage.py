"""A queue of threads, grouped by failure."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from django.db.models import F, Q

from issues import access
from issues.models import Priority, Status, Thread
from kb.failures.sightings import Sightings
from kb.failures.summaries import Summary, summaries_of
from kb.fixes.reading import Fix, fixes_of
from kb.links.audiences import audiences_of
from kb.links.feedback import with_feedback
from kb.links.freshness import ask_for_links
from kb.links.matches import offers_its_fix
from kb.matching.ordering import Result
from kb.matching.verdicts import Verdict
from kb.models import Cause, Feedback, Link

_MAX_RENEWED = 20


@dataclass
class Row:
    thread: Thread
    cause: Cause | None = None
    best: Thread | None = None  # Its best link's target.
    verdict: Verdict | None = None
    fix: Fix | None = None  # Its own, or else the one that its best link offers.


@dataclass
class Group:
    failure: Summary | None  # None for a thread that stands alone.
    rows: list[Row] = field(default_factory=list)

    @property
    def urgency(self) -> tuple[int, int]:
        priority = min(Priority.values.index(row.thread.priority) for row in self.rows)
        people = self.failure.people if self.failure else self.rows[0].thread.affected_count
        return priority, -people


def grouped(viewer: access.Viewer, threads: Sequence[Thread]) -> list[Group]:
    """Group threads by failure: the most urgent first, then those that affect most people."""
    leading = Cause.objects.leading().filter(thread__in=threads).defer("context", "wrappers")
    causes = {cause.thread_id: cause for cause in leading}
    sightings = Sightings.visible_to(viewer)
    failure_ids = dict(
        sightings.members.filter(thread__in=threads).values_list("thread", "failure")
    )
    summaries = summaries_of(list(set(failure_ids.values())), sightings)
    by_failure = {summary.group.pk: Group(summary) for summary in summaries}
    best = _best_links(viewer, threads)
    targets = Thread.objects.in_bulk([result.target_id for result in best.values()])
    fixes = fixes_of([*threads, *targets.values()])
    groups = []
    for thread in threads:
        group = by_failure.get(failure_ids.get(thread.pk, 0)) or Group(None)
        if not group.rows:
            groups.append(group)
        row = _row(thread, best.get(thread.pk), targets, fixes)
        row.cause = causes.get(thread.pk)
        group.rows.append(row)
    _ask_for_stale_links(threads)
    return sorted(groups, key=lambda group: group.urgency)


def _row(
    thread: Thread, best: Result | None, targets: Mapping[int, Thread], fixes: Mapping[int, Fix]
) -> Row:
    row = Row(thread, fix=fixes.get(thread.pk))
    if best:
        row.best = targets.get(best.target_id)
        row.verdict = best.verdict
        if row.fix is None and offers_its_fix(best):
            row.fix = fixes.get(best.target_id)
    return row


def _best_links(viewer: access.Viewer, threads: Sequence[Thread]) -> dict[int, Result]:
    """Return, by thread id, the first link of its panel that is still worth trying."""
    usable = access.visible_to(viewer).filter(status=Status.RESOLVED).as_filter("target")
    links = Link.objects.filter(
        usable, Q(via=None) | access.is_visible_to(viewer, "via"), thread__in=threads
    )
    results = defaultdict(list)
    audiences = {thread.pk: audiences_of(viewer, thread) for thread in threads}
    for link in links:
        if link.audience & audiences[link.thread_id]:
            results[link.thread_id].append(link.result)
    feedback = defaultdict(list)
    for one in Feedback.objects.filter(usable, thread__in=threads):
        feedback[one.thread_id].append(one)
    best = {}
    for thread in threads:
        ordered = with_feedback(results[thread.pk], feedback[thread.pk])
        # A link that was tried in vain has a negative score.
        worth_trying = [one for one in ordered if one.verdict != Verdict.WEAK and one.score >= 0]
        if worth_trying:
            best[thread.pk] = worth_trying[0]
    return best


def _ask_for_stale_links(threads: Sequence[Thread]) -> None:
    idle = Thread.objects.filter(pk__in=[thread.pk for thread in threads], jobs=None)
    is_stale = Q(link_generation__built__lt=F("link_generation__requested"))
    stale = idle.filter(is_stale | Q(link_generation=None))
    for thread_id in stale.order_by("-pk").values_list("pk", flat=True)[:_MAX_RENEWED]:
        ask_for_links(thread_id)
