"""Whether a fixed failure is back. That is worked out on reading, from what the reader sees."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from itertools import chain
from typing import NamedTuple

from django.db.models import Max, Q, Value
from django.db.models.fields.json import KeyTextTransform

from issues.models.threads import UNSOLVED
from kb.failures.sightings import RUNS_FAILURE, Sightings
from kb.fixes.reading import has_sure_fix
from kb.matching.versions import (
    COMPONENTS,
    Release,
    Releases,
    counterpart,
    release_in,
    releases_in,
    with_component,
)


class FixedVersion(NamedTuple):
    thread_id: int
    space_id: int  # One product's version numbers say nothing of another's.
    release: Release
    fixed_at: datetime


class Comparison(NamedTuple):
    """A report's version beside the one that fixed its failure."""

    fixed: FixedVersion
    seen: Release | None  # None if the report does not say.
    seen_at: datetime

    @property
    def is_older(self) -> bool:
        return self.seen is not None and self.seen.number < self.fixed.release.number

    @property
    def is_regression(self) -> bool:
        return self.seen is not None and not self.is_older and self.seen_at >= self.fixed.fixed_at

    @property
    def should_upgrade(self) -> bool:
        return self.seen is None or self.is_older


def fixed_versions(sightings: Sightings) -> dict[int, list[FixedVersion]]:
    """Return, by failure id, the highest fixed version of each component, the latest fix first."""
    names_a_version = Q(thread__fixed_in__gt="") | Q(thread__found_fix__fixed_in__gt="")
    fixed = sightings.members.filter(
        names_a_version, has_sure_fix("thread"), failure__is_symptom=False
    )
    rows = fixed.order_by("thread").values_list(
        "failure",
        "thread",
        "thread__space",
        "thread__fixed_in",
        "thread__found_fix__fixed_in",
        "thread__created_at",
        "thread__diagnosis__seconds_to_fix",
        "thread__diagnosis__environment",
    )
    highest: dict[int, dict[tuple[int, str], FixedVersion]] = defaultdict(dict)
    for failure_id, thread_id, space_id, stated, found, asked_at, seconds, environment in rows:
        if release := release_in(stated or found):
            release = with_component(release, releases_in(environment or {}))
            other = highest[failure_id].get((space_id, release.component))
            if other is None or release.number > other.release.number:
                fixed_at = asked_at + timedelta(seconds=seconds or 0)
                version = FixedVersion(thread_id, space_id, release, fixed_at)
                highest[failure_id][space_id, release.component] = version
    return {
        pk: sorted(versions.values(), key=lambda one: one.fixed_at, reverse=True)
        for pk, versions in highest.items()
    }


def compare(fixes: Sequence[FixedVersion], releases: Releases, seen_at: datetime) -> Comparison:
    """Compare a report with the fixes. One that it lacks explains it, so that is returned first."""
    comparisons = [Comparison(one, counterpart(one.release, releases), seen_at) for one in fixes]
    return max(comparisons, key=lambda one: (one.is_older, one.is_regression))


def comparisons(sightings: Sightings, fixes: Sequence[FixedVersion]) -> dict[int, Comparison]:
    """Compare each of a failure's waiting threads, by its own version or that of its worst run."""
    found: dict[int, Comparison] = {}
    for thread_id, comparison in _compared(sightings, "thread", lambda _thread_id: fixes):
        both = (found.get(thread_id, comparison), comparison)
        found[thread_id] = max(both, key=lambda one: (one.is_regression, one.seen is not None))
    return found


def regressions(failure_id: int, sightings: Sightings) -> dict[int, Comparison]:
    """Return, by id, the threads that show a failure to be back. Settling them ends that."""
    own = sightings.of_failures([failure_id])
    fixes = fixed_versions(own).get(failure_id)
    compared = comparisons(own, fixes) if fixes else {}
    return {pk: comparison for pk, comparison in compared.items() if comparison.is_regression}


def regressed_ids(sightings: Sightings, fixes: Mapping[int, Sequence[FixedVersion]]) -> set[int]:
    """Return the ids of the failures that have `regressions`."""
    compared = _compared(sightings.of_failures(fixes), RUNS_FAILURE, fixes.__getitem__)
    return {pk for pk, comparison in compared if comparison.is_regression}


def _compared(
    sightings: Sightings, by: str, fixes_of: Callable[[int], Sequence[FixedVersion]]
) -> Iterator[tuple[int, Comparison]]:
    """Compare the last sighting of each set of versions, in the threads that wait for a fix."""
    waiting = sightings.in_threads(Q(thread__status__in=UNSOLVED) & ~has_sure_fix("thread"))
    threads = waiting.members.values_list(
        by, "thread__space", Value(""), *_parts_of("thread__diagnosis__environment")
    )
    runs = waiting.runs.values_list(by, "thread__space", "version", *_parts_of("environment"))
    rows = chain(threads.annotate(Max("thread__created_at")), runs.annotate(Max("created_at")))
    for key, space_id, own_version, *parts, seen_at in rows:
        if fixes := [one for one in fixes_of(key) if one.space_id == space_id]:
            yield key, compare(fixes, releases_in(_environment(parts), own_version), seen_at)


def _parts_of(environment: str) -> list[KeyTextTransform]:
    return [KeyTextTransform(key, environment) for key in COMPONENTS]


def _environment(parts: Sequence[str | None]) -> dict[str, str]:
    return {key: str(part) for key, part in zip(COMPONENTS, parts, strict=True) if part}
