"""How tracker pages show what the knowledge base knows, without importing it."""

from collections import defaultdict
from typing import Any

from django import template
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from issues.access import Viewer
from issues.models import Thread
from kb.analysis import Category
from kb.analysis.pack import packs
from kb.analysis.results import CONFIDENT, ENVIRONMENT_KEYS
from kb.linking import links_for
from kb.models import Diagnosis

register = template.Library()

_CATEGORY_NAMES: dict[str, StrOrPromise] = {
    Category.ENVIRONMENT: _("Environment"),
    Category.VERSION_MISMATCH: _("Version mismatch"),
    Category.UNSUPPORTED_OP: _("Unsupported operator"),
    Category.SHAPE: _("Shape"),
    Category.DTYPE: _("Data type"),
    Category.COMPILE: _("Compilation"),
    Category.MODEL_LOAD: _("Model loading"),
    Category.DEVICE: _("Device"),
    Category.MEMORY: _("Memory"),
    Category.COMMUNICATION: _("Communication"),
    Category.INPUT: _("Input"),
    Category.CRASH: _("Crash"),
    Category.TEST_FAILURE: _("Test failure"),
    Category.OTHER: _("Other"),
}
_ENVIRONMENT_NAMES = {
    "chip": _("Chip"),
    "toolkit": _("Toolkit"),
    "driver": _("Driver"),
    "framework": _("Framework"),
    "python": _("Python"),
    "os": _("OS"),
}


@register.simple_tag
def findings(thread: Thread, viewer: Viewer) -> dict[str, Any]:
    links = links_for(viewer, thread)
    failures = list(thread.failures.all())
    key_lines = defaultdict(set)
    for failure in failures:
        key_lines[failure.post_id].add(failure.line)
    diagnosis = Diagnosis.objects.filter(thread=thread).first()
    return {"links": links, "diagnosis": diagnosis, "failures": failures, "key_lines": dict(key_lines)}


@register.filter
def category_name(category: str) -> StrOrPromise:
    return _CATEGORY_NAMES[category]


@register.filter
def toolchain_name(toolchain: str) -> str:
    return packs()[toolchain].title if toolchain in packs() else toolchain


@register.filter
def environment_facts(environment: dict[str, str]) -> list[tuple[StrOrPromise, str]]:
    return [(_ENVIRONMENT_NAMES[key], environment[key]) for key in ENVIRONMENT_KEYS if key in environment]


@register.filter
def is_confident(confidence: float) -> bool:
    return confidence > CONFIDENT
