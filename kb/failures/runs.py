"""Record each failure of a CI run. Only a new failure or a regression opens a thread."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import islice

from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from issues import access, limits
from issues.actions.drafts import Draft, prepare_draft
from issues.actions.jobs import request_work
from issues.actions.threads import open_thread
from issues.duplicates import master_ids
from issues.locks import lock_until_commit
from issues.models import Space, Thread, User
from issues.models.threads import (
    IDENTIFIER_LENGTH,
    OPEN_IN_SPACE,
    UNSOLVED,
    URL_LENGTH,
    ThreadQuerySet,
)
from issues.text import summary
from issues.text.intake import storable
from kb.access import visible_runs
from kb.analysis import Analysis, Cause
from kb.analysis.passages import passages_of
from kb.analysis.test_runs.folding import identity_of
from kb.failures.grouping import GROUPS_LOCK, failures_for
from kb.failures.occurrences import count_on, wait_for_others_with
from kb.failures.regressions import Comparison, compare, fixed_versions, regressions
from kb.failures.sightings import Sightings
from kb.failures.summaries import Details, details_of, threads_by_fix
from kb.fixes.reading import Fix, fix_of, has_sure_fix
from kb.matching.versions import releases_in, searchable_versions
from kb.models import Cause as StoredCause
from kb.models import Correction, FailureGroup, Member, Occurrence

MAX_RECORDED = 20
_MAX_TESTS_IN_A_THREAD = 10
_BACKTICKS = re.compile("`{3,}")


@dataclass(frozen=True)
class Finding:
    """One failure of a run, ready to be recorded."""

    cause: Cause
    run: Occurrence  # Unsaved, and without a thread.
    draft: Draft  # Of the thread that it may open.
    space: Space


@dataclass(frozen=True)
class Recorded:
    cause: Cause
    failure: Details | None  # None for a line that fits any failure.
    thread: Thread
    opened: bool
    fix: Fix | None
    regression: bool
    upgrade_to: str


@dataclass(frozen=True)
class _Place:
    thread: Thread | None  # None where a thread must be opened.
    has_fix: bool = False
    comparison: Comparison | None = None


def prepare_findings(
    reporter: User,
    text: str,
    analysis: Analysis,
    *,
    version: str,
    branch: str,
    link: str,
    labels: Collection[str],
    private: bool,
    space: str | None,
) -> list[Finding]:
    """Cut out and mask each failure's part of the text, before any transaction begins."""
    place = access.space_to_post_in(reporter, space)
    version = limits.clean_line(version, "version", IDENTIFIER_LENGTH)
    shared = {
        "reporter": reporter,
        "private": private,
        "version": version,
        "branch": limits.clean_line(branch, "branch", IDENTIFIER_LENGTH),
        "link": limits.clean_line(link, "link", URL_LENGTH),
        "environment": analysis.environment,
        "versions": searchable_versions(analysis.environment, version),
    }
    causes = analysis.likely_causes
    findings = []
    for cause, passage in islice(zip(causes, passages_of(text, causes), strict=True), MAX_RECORDED):
        tests = storable("\n".join(cause.tests))
        run = Occurrence(
            signature=identity_of(cause), tests=tests, excerpt=storable(passage), **shared
        )
        draft = prepare_draft(reporter, _question(cause, run), title=_title(cause), labels=labels)
        findings.append(Finding(cause, run, draft, place))
    return findings


@transaction.atomic
def record_findings(findings: list[Finding]) -> list[Recorded]:
    lock_until_commit(GROUPS_LOCK, shared=True)
    for signature in sorted(finding.run.signature for finding in findings):
        wait_for_others_with(signature)
    return [_record(finding) for finding in findings]


def _record(finding: Finding) -> Recorded:
    run = finding.run
    threads = _joinable(run, finding.space)
    failure = _failure_of(finding, threads)
    is_specific = failure is not None and not failure.is_symptom
    place = (
        _place_in(failure, run, threads) if failure and is_specific else _own_place(run, threads)
    )
    thread = place.thread or _open(finding, failure)
    count_on(thread, run)
    if place.thread and place.comparison and place.comparison.is_regression:
        request_work(thread)  # The worker announces it, unless that has been done.
    seen = Sightings.visible_to(run.reporter)
    return Recorded(
        cause=finding.cause,
        failure=next(iter(details_of([failure.pk], seen)), None) if failure else None,
        thread=thread,
        opened=place.thread is None,
        fix=fix_of(thread) if place.has_fix else None,
        regression=bool(place.comparison and place.comparison.is_regression),
        upgrade_to=_upgrade_to(place.comparison),
    )


def _failure_of(finding: Finding, threads: ThreadQuerySet) -> FailureGroup | None:
    cause = finding.cause
    if cause.is_vague and not cause.tests:
        return None
    signature = finding.run.signature
    ids = failures_for([replace(cause, signature=signature)])
    failure = FailureGroup.objects.get(pk=ids[signature])
    if failure.is_symptom or failure.members.filter(threads.as_filter("thread")).exists():
        return failure
    return _failure_of_duplicates(finding.run, threads) or failure


def _failure_of_duplicates(run: Occurrence, threads: ThreadQuerySet) -> FailureGroup | None:
    """Return where the threads with this line went, if they were closed as duplicates."""
    causes = StoredCause.objects.grouping().filter(signature=run.signature).order_by()
    runs = visible_runs(run.reporter).filter(signature=run.signature)
    with_line = Member.objects.filter(
        thread__in=causes.values("thread").union(runs.values("thread"))
    )
    duplicates = with_line.filter(threads.exclude(duplicate_of=None).as_filter("thread"))
    latest = duplicates.select_related("failure").order_by("thread").last()
    return latest.failure if latest else None


def _joinable(run: Occurrence, space: Space) -> ThreadQuerySet:
    """Return the threads that a run may count on. An open run must not vanish in a private one."""
    threads = access.visible_to(run.reporter).filter(space=space)
    is_own = Q(author=run.reporter, hidden=False)
    return threads.filter(OPEN_IN_SPACE | is_own if run.private else OPEN_IN_SPACE)


def _place_in(failure: FailureGroup, run: Occurrence, threads: ThreadQuerySet) -> _Place:
    joinable = Q(thread__in=threads)
    seen = Sightings.visible_to(run.reporter).of_failures([failure.pk]).in_threads(joinable)
    comparison = None
    if fixes := fixed_versions(seen).get(failure.pk):
        comparison = compare(fixes, releases_in(run.environment, run.version), timezone.now())
    if comparison and comparison.is_regression:
        showing = regressions(failure.pk, seen)
        return _Place(threads.filter(pk__in=showing).order_by("pk").first(), False, comparison)
    if comparison:
        return _Place(threads.get(pk=comparison.fixed.thread_id), True, comparison)
    own = threads.filter(member__failure=failure)
    ids = own.values_list("pk", flat=True)
    masters = threads.filter(pk__in=master_ids(ids, threads).values())
    by_merit = {pk: rank for rank, pk in enumerate(threads_by_fix(seen).get(failure.pk, ()))}
    if fixed := list(masters.filter(has_sure_fix()).values_list("pk", flat=True)):
        best = min(fixed, key=lambda pk: by_merit.get(pk, len(by_merit)))
        return _Place(threads.get(pk=best), has_fix=True)
    waiting = masters.filter(status__in=UNSOLVED).order_by("pk").first()
    return _Place(waiting or own.order_by("pk").last(), has_fix=True)


def _own_place(run: Occurrence, threads: ThreadQuerySet) -> _Place:
    """A line that has many causes joins only what the same account reported."""
    reported = Occurrence.objects.filter(reporter=run.reporter, signature=run.signature)
    waiting = threads.filter(pk__in=reported.values("thread"), status__in=UNSOLVED)
    return _Place(waiting.order_by("pk").first())


def _open(finding: Finding, failure: FailureGroup | None) -> Thread:
    run = finding.run
    thread = open_thread(finding.draft, private=run.private, space=finding.space.slug)
    if failure:
        Member.objects.create(thread=thread, failure=failure, is_placed=True)
    if run.environment:
        # The banners that name it lie outside the excerpt.
        Correction.objects.create(thread=thread, environment=run.environment)
    return thread


def _upgrade_to(comparison: Comparison | None) -> str:
    return comparison.fixed.release.text if comparison and comparison.should_upgrade else ""


def _title(cause: Cause) -> str:
    title = f"{cause.test}: {cause.text}" if cause.is_vague and cause.test else cause.text
    return summary.shorten(title)


def _question(cause: Cause, run: Occurrence) -> str:
    tests = cause.tests[:_MAX_TESTS_IN_A_THREAD]
    facts = [
        (_("Version"), run.version),
        (_("Branch"), run.branch),
        *((_("Test"), one) for one in tests),
    ]
    listed = [f"- {name}: `{value.replace('`', ' ')}`" for name, value in facts if value]
    fence = "`" + max(_BACKTICKS.findall(run.excerpt), key=len, default="``")
    return "\n".join([fence, run.excerpt, fence, "", *listed]).strip()
