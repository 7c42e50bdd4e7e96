"""Where one thread stands in its failure, for the thread's page."""

from typing import NamedTuple

from django.db.models import Q

from issues.access import Viewer
from issues.models import Thread
from kb.failures.regressions import Comparison, comparisons, fixed_versions
from kb.failures.sightings import Sightings
from kb.models import FailureGroup


class Standing(NamedTuple):
    failure: FailureGroup
    threads: int
    comparison: Comparison | None  # With the version that fixed the failure, while it waits.


def standing_of(thread: Thread, failure: FailureGroup, viewer: Viewer) -> Standing:
    sightings = Sightings.visible_to(viewer).of_failures([failure.pk])
    count = sightings.members.count()
    comparison = None
    if thread.is_unsolved and count > 1 and (fixes := fixed_versions(sightings)):
        own = sightings.in_threads(Q(thread=thread))
        comparison = comparisons(own, fixes[failure.pk]).get(thread.pk)
    return Standing(failure, count, comparison)
