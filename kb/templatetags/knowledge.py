"""How tracker pages show what the knowledge base knows, without importing it."""

from collections import defaultdict
from typing import Any

from django import template
from django_stubs_ext import StrOrPromise

from issues.access import Viewer, is_maintainer
from issues.models import Status, Thread
from kb.analysis.results import CONFIDENT, ENVIRONMENT_KEYS
from kb.links import Links, links_for
from kb.models import Opinion
from kb.names import CATEGORY_NAMES, ENVIRONMENT_NAMES
from kb.site.analyzer import analyzer

register = template.Library()


@register.simple_tag
def findings(thread: Thread, viewer: Viewer) -> dict[str, Any]:
    links = links_for(viewer, thread)
    key_lines = defaultdict(set)
    for failure in links.failures:
        if not failure.attachment_id:
            key_lines[failure.post_id].add(failure.line)
    return {
        "links": links,
        "diagnosis": links.diagnosis,
        "failures": links.failures,
        "key_lines": dict(key_lines),
        "feedback": links.feedback,
        "can_curate": is_maintainer(viewer) and thread.status == Status.RESOLVED,
    }


@register.simple_tag
def opinion_buttons(links: Links, target: Thread) -> list[tuple[Opinion.Kind, bool]]:
    own = links.own_opinions.get(target.pk)
    return [(kind, kind == own) for kind in Opinion.Kind if kind != Opinion.Kind.LINKED or kind == own]


@register.filter
def category_name(category: str) -> StrOrPromise:
    return CATEGORY_NAMES[category]


@register.filter
def toolchain_name(toolchain: str) -> str:
    return next((pack.title for pack in reversed(analyzer().packs) if pack.name == toolchain), toolchain)


@register.filter
def environment_facts(environment: dict[str, str]) -> list[tuple[StrOrPromise, str]]:
    return [(ENVIRONMENT_NAMES[key], environment[key]) for key in ENVIRONMENT_KEYS if key in environment]


@register.filter
def is_confident(confidence: float) -> bool:
    return confidence > CONFIDENT
