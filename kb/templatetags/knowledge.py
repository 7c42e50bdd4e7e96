"""Wording and formatting for the knowledge base's templates. Nothing here runs a query."""

from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import Any

from django import template
from django.utils.timesince import timesince
from django.utils.translation import gettext as _
from django_stubs_ext import StrOrPromise

from issues.actions.fixes import page_stamp
from issues.models import Thread
from kb.analysis.results import CONFIDENT, ENVIRONMENT_KEYS
from kb.failures.summaries import RUN_VERSION, Environments
from kb.fixes.judging.references import short_name
from kb.fixes.reading import Fix
from kb.links.panel import Panel
from kb.models import Feedback
from kb.names import CATEGORY_NAMES, ENVIRONMENT_NAMES, VERDICT_NAMES, toolchain_names

register = template.Library()


@register.simple_tag
def feedback_buttons(panel: Panel, target: Thread) -> list[tuple[Feedback.Kind, bool]]:
    """Return each kind of feedback to offer, and whether the viewer has given it."""
    own = panel.own_feedback.get(target.pk)
    return [(kind, kind == own) for kind in Feedback.Kind if kind != Feedback.Kind.LINKED]


@register.filter
def is_linked_by_hand(target: Thread, panel: Panel | str) -> bool:
    """Whether the viewer added this link. A page with no panel gives ""."""
    return isinstance(panel, Panel) and panel.own_feedback.get(target.pk) == Feedback.Kind.LINKED


@register.filter
def is_seen_with(case: Thread, thread: Thread) -> bool:
    return case.is_seen_with(thread)


@register.filter
def verdict_name(verdict: str) -> StrOrPromise:
    return VERDICT_NAMES[verdict]


@register.filter
def fix_among(thread: Thread, fixes: Mapping[int, Fix]) -> Fix | None:
    return fixes.get(thread.pk)


@register.filter
def reference_name(url: str) -> str:
    return short_name(url)


register.filter(page_stamp)


@register.filter
def category_name(category: str) -> StrOrPromise:
    return CATEGORY_NAMES[category]


@register.filter
def toolchain_name(toolchain: str) -> str:
    return toolchain_names().get(toolchain, toolchain)


@register.filter
def environment_facts(environment: dict[str, str]) -> list[tuple[StrOrPromise, str]]:
    return [
        (ENVIRONMENT_NAMES[key], environment[key]) for key in ENVIRONMENT_KEYS if key in environment
    ]


@register.filter
def environment_counts(environments: Environments) -> list[tuple[str, StrOrPromise, list[Any]]]:
    """Return each kind of fact with its name, and its values with their counts."""
    names: dict[str, StrOrPromise] = {RUN_VERSION: _("Version of the run"), **ENVIRONMENT_NAMES}
    return [
        (key, names[key], list(environments[key].items())) for key in names if key in environments
    ]


@register.filter
def duration(seconds: int) -> str:
    start = datetime(2000, 1, 1, tzinfo=UTC)
    return timesince(start, start + timedelta(seconds=seconds), depth=1)


@register.filter
def is_confident(confidence: float) -> bool:
    return confidence > CONFIDENT
