"""Failures as one reader may see them, in a fixed number of queries however many there are."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Count, F, Max, Min, Q, QuerySet, TextChoices
from django.db.models.functions import Coalesce
from django.http import Http404
from django.utils.translation import gettext_lazy as _

from issues.models import Thread
from kb.failures.regressions import FixedVersion, fixed_versions, regressed_ids
from kb.failures.sightings import RUNS_FAILURE, Sightings
from kb.fixes.reading import Fix, fixes_of, has_sure_fix
from kb.models import Cause, FailureGroup, Feedback, Member

RUN_VERSION = "version"  # Stands among the environment's keys.
_HAS_A_CAUSE = Q(signature__gt="")

Environments = dict[str, dict[str, int]]


class State(TextChoices):
    UNSOLVED = "unsolved", _("Unsolved")
    FIXED = "fixed", _("Fixed")
    REGRESSED = "regressed", _("Regressed")


@dataclass(frozen=True)
class Summary:
    group: FailureGroup
    title: str
    cause: Cause | None  # That of its first thread.
    state: State
    threads: int
    people: int
    runs: int
    first_seen: datetime
    last_seen: datetime
    fixed_version: FixedVersion | None

    @property
    def fixed_in(self) -> str:
        return self.fixed_version.release.text if self.fixed_version else ""


@dataclass(frozen=True)
class Details(Summary):
    fix: Fix | None  # None for a symptom.
    environments: Environments


def summaries_of(ids: Sequence[int], sightings: Sightings) -> list[Summary]:
    """Return the failures in the order of their ids, less those that have no sighting."""
    own = sightings.of_failures(ids)
    groups = FailureGroup.objects.in_bulk(ids)
    by_threads = own.members.values("failure").annotate(
        count=Count("pk"),
        first=Min("thread__created_at"),
        last=Max("thread__created_at"),
        fixed=Count("pk", filter=has_sure_fix("thread")),
        # A duplicate's own cause may be another, and a master may have none.
        example=Coalesce(
            Min("thread", filter=_HAS_A_CAUSE & Q(thread__duplicate_of=None)),
            Min("thread", filter=_HAS_A_CAUSE),
            Min("thread"),
        ),
    )
    threads = {row["failure"]: row for row in by_threads}
    by_runs = own.runs.values_list(RUNS_FAILURE).annotate(Count("pk"), Max("created_at"))
    runs = {pk: (count, last) for pk, count, last in by_runs}
    people = own.people_counts()
    example_ids = [row["example"] for row in threads.values()]
    titles = dict(Thread.objects.filter(pk__in=example_ids).values_list("pk", "title"))
    examples = Cause.objects.grouping().filter(thread__in=example_ids).defer("context", "wrappers")
    causes = {cause.thread_id: cause for cause in examples}
    versions = fixed_versions(own)
    regressed = regressed_ids(own, versions)

    def summary(pk: int) -> Summary:
        row = threads[pk]
        cause = causes.get(row["example"])
        run_count, last_run = runs.get(pk, (0, row["last"]))
        settled = State.FIXED if row["fixed"] else State.UNSOLVED
        return Summary(
            group=groups[pk],
            title=groups[pk].title or (cause.text if cause else titles.get(row["example"], "")),
            cause=cause,
            state=State.REGRESSED if pk in regressed else settled,
            threads=row["count"],
            people=people[pk],
            runs=run_count,
            first_seen=row["first"],
            last_seen=max(row["last"], last_run),
            fixed_version=next(iter(versions.get(pk, ())), None),
        )

    return [summary(pk) for pk in ids if pk in threads]


def details_of(ids: Sequence[int], sightings: Sightings) -> list[Details]:
    own = sightings.of_failures(ids)
    best = {pk: thread_ids[0] for pk, thread_ids in threads_by_fix(own).items()}
    fixes = fixes_of(Thread.objects.filter(pk__in=best.values()))
    environments = environments_of(own)
    return [
        Details(
            **vars(one),
            fix=None if one.group.is_symptom else fixes.get(best.get(one.group.pk, 0)),
            environments=environments.get(one.group.pk, {}),
        )
        for one in summaries_of(ids, sightings)
    ]


def details_of_one(failure: FailureGroup, sightings: Sightings) -> Details:
    for details in details_of([failure.pk], sightings):
        return details
    raise Http404  # Its last thread has just left it.


def threads_by_fix(sightings: Sightings) -> dict[int, list[int]]:
    """Return, by failure id, its threads with a fix. The fix that worked most often is first."""
    with_fix = sightings.members.filter(
        Q(thread__fix_basis__gt="")
        | Q(thread__accepted_post__isnull=False)
        | Q(thread__answered_in_question=True)
    )
    tallies = _net_successes(with_fix)
    judged = with_fix.annotate(is_sure=has_sure_fix("thread"))
    rows = judged.values_list("failure", "thread", "is_sure", "thread__found_fix__confidence")
    merits = [
        # A sure fix has worked once more, for the person who asked.
        (tallies[thread_id] + bool(is_sure), bool(is_sure), confidence or 1, thread_id, failure_id)
        for failure_id, thread_id, is_sure, confidence in rows
    ]
    ordered = defaultdict(list)
    for *_merit, thread_id, failure_id in sorted(merits, reverse=True):
        ordered[failure_id].append(thread_id)
    return ordered


def _net_successes(members: QuerySet[Member]) -> Counter[int]:
    fix = Coalesce(F("target__accepted_post"), F("target__found_fix__post"))
    feedback = (
        Feedback.objects.shared().filter(target__in=members.values("thread"), answer=fix).order_by()
    )
    net = feedback.values_list("target").annotate(
        net=Count("user", distinct=True, filter=Q(kind=Feedback.Kind.SOLVED))
        - Count("user", distinct=True, filter=Q(kind=Feedback.Kind.TRIED))
    )
    return Counter(dict(net))


def environments_of(sightings: Sightings) -> dict[int, Environments]:
    """Count, by failure id, threads by chip, version and system, and runs by version."""
    counts: dict[int, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    named = sightings.members.values_list("failure", "thread__diagnosis__environment")
    for failure_id, environment in named:
        for key, value in (environment or {}).items():
            counts[failure_id][key][value] += 1
    versioned = sightings.runs.exclude(version="").values_list(RUNS_FAILURE, "version")
    for failure_id, version, count in versioned.annotate(Count("pk")):
        counts[failure_id][RUN_VERSION][version] = count
    return {
        pk: {key: dict(values.most_common()) for key, values in by_key.items()}
        for pk, by_key in counts.items()
    }
