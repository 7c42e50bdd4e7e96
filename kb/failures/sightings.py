"""Some threads and runs of failures. Every count of a failure is made here."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Self

from django.db.models import Count, Q, QuerySet

from issues.access import Viewer
from issues.models import Subscription
from kb.access import visible_members, visible_runs
from kb.models import Member, Occurrence

RUNS_FAILURE = "thread__member__failure"


@dataclass(frozen=True)
class Sightings:
    members: QuerySet[Member]
    runs: QuerySet[Occurrence]

    @classmethod
    def visible_to(cls, viewer: Viewer) -> Self:
        return cls(
            visible_members(viewer), visible_runs(viewer).filter(thread__member__isnull=False)
        )

    def of_failures(self, ids: Collection[int]) -> "Sightings":
        runs = self.runs.filter(thread__member__failure__in=ids)
        return Sightings(self.members.filter(failure__in=ids), runs)

    def in_threads(self, condition: Q) -> "Sightings":
        """Keep what a filter on `thread__…` allows."""
        return Sightings(self.members.filter(condition), self.runs.filter(condition))

    def between(self, start: datetime, end: datetime) -> "Sightings":
        return Sightings(
            self.members.filter(thread__created_at__gte=start, thread__created_at__lt=end),
            self.runs.filter(created_at__gte=start, created_at__lt=end),
        )

    def thread_counts(self) -> Counter[int]:
        """Count by failure id, as the next two do."""
        return Counter(dict(self.members.values_list("failure").annotate(Count("pk"))))

    def run_counts(self) -> Counter[int]:
        return Counter(dict(self.runs.values_list(RUNS_FAILURE).annotate(Count("pk"))))

    def people_counts(self) -> Counter[int]:
        """Count each asker, reporter and affected person once."""
        affected = Subscription.objects.filter(
            is_affected=True, thread__in=self.members.values("thread")
        )
        people = self.members.values_list("failure", "thread__author").union(
            self.runs.values_list(RUNS_FAILURE, "reporter"),
            affected.values_list(RUNS_FAILURE, "user"),
        )
        return Counter(failure_id for failure_id, _person in people)
