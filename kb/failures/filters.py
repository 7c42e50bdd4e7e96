"""The tracker's filters of threads, with those that rest on the analysis."""

from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.db.models import Exists, OuterRef, Q
from django.utils.translation import gettext_lazy as _
from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema_field

from issues.filters import SortedThreadFilter, ThreadFilter
from issues.models import Thread
from issues.models.threads import OPEN_IN_SPACE, PUBLIC, ThreadQuerySet
from kb.access import visible_articles
from kb.analysis import Category
from kb.analysis.results import ENVIRONMENT_KEYS
from kb.fixes.reading import has_sure_fix
from kb.models import Feedback
from kb.search.facets import facet

_MAX_ID = 2**63 - 1
OUTCOME_NAMES = {
    "answered": _("Answered"),
    "fixed": _("Fixed"),
    "asked-here": _("Asked here"),
    "shown-a-fix": _("Shown a fix"),
    "solved-by-a-link": _("Solved by an earlier fix"),
}


def has_outcome(name: str) -> Q:
    """Return the filter behind a figure of the insights."""
    is_asked_here = Q(source="")
    was_shown = is_asked_here & Q(shown_fix__isnull=False)
    in_own_space = OPEN_IN_SPACE & Q(space=OuterRef("thread__space"))
    is_seen_here = Thread.objects.filter(PUBLIC | in_own_space).as_filter("target")
    solved = Feedback.objects.filter(
        is_seen_here, thread=OuterRef("pk"), kind=Feedback.Kind.SOLVED, can_manage=True
    )
    return {
        "answered": Q(diagnosis__seconds_to_reply__isnull=False),
        "fixed": has_sure_fix() & Q(diagnosis__seconds_to_fix__isnull=False),
        "asked-here": is_asked_here,
        "shown-a-fix": was_shown,
        "solved-by-a-link": was_shown & Q(Exists(solved)),
    }[name]


class _IdFilter(filters.Filter):  # type: ignore[misc]
    field_class = forms.IntegerField

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(min_value=0, max_value=_MAX_ID, **kwargs)


def _check_fact(fact: str) -> None:
    if fact.partition(":")[0] not in ENVIRONMENT_KEYS:
        raise ValidationError(_("Write it as toolkit:CANN 8.0.0."))


class AnalysedThreadFilter(ThreadFilter):
    version = filters.CharFilter(method="with_facet", help_text="6.4 includes 6.4.1.")
    chip = filters.CharFilter(method="with_facet")
    toolchain = filters.CharFilter(method="with_facet")
    category = filters.ChoiceFilter(
        choices=[(one.value, one.value) for one in Category], method="with_facet"
    )
    failure = extend_schema_field(int)(_IdFilter(method="with_facet"))
    known_issue = extend_schema_field(int)(_IdFilter(method="hit_by"))
    environment = filters.CharFilter(
        method="with_fact", validators=[_check_fact], help_text="One exact value: os:Ubuntu 22.04."
    )
    outcome = filters.ChoiceFilter(
        choices=[(name, name) for name in OUTCOME_NAMES], method="with_outcome"
    )

    def with_facet(self, threads: ThreadQuerySet, name: str, value: str | int) -> ThreadQuerySet:
        return threads.filter(facet(name, str(value), self.request.user))

    def hit_by(self, threads: ThreadQuerySet, name: str, pk: int) -> ThreadQuerySet:
        article = visible_articles(self.request.user).filter(pk=pk)
        return threads.filter(known_issue_hits__known_issue__in=article)

    def with_fact(self, threads: ThreadQuerySet, name: str, fact: str) -> ThreadQuerySet:
        """It may be given once for each kind of fact."""
        facts = dict(one.partition(":")[::2] for one in self.data.getlist(name))
        known = {key: value for key, value in facts.items() if key in ENVIRONMENT_KEYS}
        return threads.filter(**{f"diagnosis__environment__{key}": known[key] for key in known})

    def with_outcome(self, threads: ThreadQuerySet, name: str, outcome: str) -> ThreadQuerySet:
        return threads.filter(has_outcome(outcome))


class SortedAnalysedThreadFilter(AnalysedThreadFilter, SortedThreadFilter):
    pass
