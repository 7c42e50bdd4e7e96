"""How pages word the analyser's terms."""

from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from kb.analysis import Category
from kb.analyzer import analyzer
from kb.matching.verdicts import Verdict

CATEGORY_NAMES: dict[str, StrOrPromise] = {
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
VERDICT_NAMES: dict[str, StrOrPromise] = {
    Verdict.SAME: _("Same cause"),
    Verdict.RELATED: _("Related"),
    Verdict.WEAK: _("Weak"),
}
ENVIRONMENT_NAMES = {
    "chip": _("Chip"),
    "toolkit": _("Toolkit"),
    "driver": _("Driver"),
    "framework": _("Framework"),
    "python": _("Python"),
    "os": _("OS"),
}


def toolchain_names() -> dict[str, str]:
    return {pack.name: pack.title for pack in analyzer().packs}


def facet_choices() -> dict[str, list[tuple[str, StrOrPromise]]]:
    """Return what a page's filters offer."""
    toolchains = {pack.name: pack.title for pack in analyzer().packs if not pack.always}
    return {"categories": list(CATEGORY_NAMES.items()), "toolchains": sorted(toolchains.items())}
