"""Choose and order failures. The same query parameters serve the page and the API."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.db.models import Count, Exists, Max, Min, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils.translation import gettext_lazy as _
from rest_framework import serializers

from issues.access import Viewer, visible_to
from kb.analysis import Category
from kb.failures.regressions import fixed_versions, regressed_ids
from kb.failures.sightings import RUNS_FAILURE, Sightings
from kb.failures.summaries import State
from kb.fixes.reading import has_sure_fix
from kb.models import Cause, Member
from kb.search.facets import facet

ORDERS = {
    "threads": _("Most threads"),
    "people": _("Most people affected"),
    "last_seen": _("Last seen"),
}
_MAX_WORDS = 10


class FailureQuerySerializer(serializers.Serializer[Any]):
    space = serializers.CharField(required=False, max_length=200)
    state = serializers.ChoiceField(State.choices, required=False)
    toolchain = serializers.CharField(required=False, max_length=200)
    category = serializers.ChoiceField([one.value for one in Category], required=False)
    version = serializers.CharField(required=False, max_length=200)
    chip = serializers.CharField(required=False, max_length=200)
    since = serializers.DateTimeField(
        required=False, input_formats=["iso-8601", "%Y-%m-%d"], help_text="Seen since then."
    )
    q = serializers.CharField(required=False, max_length=500, help_text="Words of its title.")
    sort = serializers.ChoiceField(list(ORDERS), default="threads")


def failure_ids(
    viewer: Viewer,
    *,
    sort: str,
    state: str = "",
    since: datetime | None = None,
    q: str = "",
    **facets: str,
) -> Any:
    """Return the ids, to be sliced. A filter keeps a failure whole if any of its threads passes."""
    sightings = Sightings.visible_to(viewer)
    conditions = [_holding(word, sightings) for word in q.split()[:_MAX_WORDS]]
    if facets:
        threads = visible_to(viewer).filter(*(facet(*pair, viewer) for pair in facets.items()))
        conditions.append(_has(Member.objects.filter(thread__in=threads)))
    if since:
        recent_runs = sightings.runs.filter(created_at__gte=since).values(RUNS_FAILURE)
        recent = sightings.members.filter(thread__created_at__gte=since)
        conditions.append(_has(recent) | Q(failure__in=recent_runs))
    if state:
        conditions.append(_in_state(state, sightings))
    return _in_order(sightings.members.filter(*conditions), sort, sightings)


def _has(members: QuerySet[Member]) -> Q:
    return Q(failure__in=members.values("failure"))


def _holding(word: str, sightings: Sightings) -> Q:
    causes = Cause.objects.grouping().filter(thread=OuterRef("thread"), text__icontains=word)
    # A failed assertion has no cause line of its own, so its thread's title names it.
    is_named = Q(is_placed=True, thread__title__icontains=word)
    return _has(sightings.members.filter(Exists(causes) | is_named)) | Q(
        failure__title__icontains=word
    )


def _in_state(state: str, sightings: Sightings) -> Q:
    is_fixed = _has(sightings.members.filter(has_sure_fix("thread")))
    if state == State.UNSOLVED:
        return ~is_fixed
    is_back = Q(failure__in=regressed_ids(sightings, fixed_versions(sightings)))
    return is_back if state == State.REGRESSED else is_fixed & ~is_back


def _in_order(
    members: QuerySet[Member], sort: str, sightings: Sightings
) -> QuerySet[Any] | Sequence[int]:
    if sort == "people":
        people = sightings.people_counts()
        first = dict(members.values_list("failure").annotate(Min("thread")))
        return sorted(first, key=lambda pk: (people[pk], first[pk]), reverse=True)
    measure: Count | Max = Count("pk")
    if sort == "last_seen":
        runs = sightings.runs.filter(thread=OuterRef("thread")).order_by("-created_at")
        measure = Max(Coalesce(Subquery(runs.values("created_at")[:1]), "thread__created_at"))
    measured = members.values("failure").annotate(measure=measure, first=Min("thread"))
    # Ties go by a thread that the reader sees, since a private one may have given a failure its id.
    return measured.order_by("-measure", "-first").values_list("failure", flat=True)
