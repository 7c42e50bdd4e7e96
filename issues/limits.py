"""Checks that every text passes on its way in. Each returns the text as it will be stored."""

from collections.abc import Iterable

from django.conf import settings
from django.utils.translation import gettext as _

from issues.errors import RefusalError, TooLargeError
from issues.models.threads import LABEL_LENGTH
from issues.text.intake import storable

MOST_LABELS = 20
REASON_LENGTH = 1_000


def size_in_words(size: int) -> str:
    for unit, unit_size in (("MB", 1024**2), ("KB", 1024)):
        if size % unit_size == 0:
            return f"{size // unit_size} {unit}"
    return f"{size} B"


def too_large(limit: int) -> TooLargeError:
    message = _("The text is over the limit of %(limit)s. Keep the part around the failure.")
    return TooLargeError(message % {"limit": size_in_words(limit)}, "text")


def clean_text(text: str, limit: int) -> str:
    if len(text) > limit or len(text.encode(errors="replace")) > limit:
        raise too_large(limit)
    return storable(text)


def clean_post(text: str) -> str:
    return clean_text(text, settings.MAX_POST_BYTES)


def clean_line(text: str, field: str, limit: int) -> str:
    line = " ".join(storable(text).split())
    if len(line) > limit:
        message = _("This has %(length)d characters, and the limit is %(limit)d.")
        raise RefusalError(message % {"length": len(line), "limit": limit}, field)
    return line


def clean_title(title: str) -> str:
    return clean_line(title, "title", settings.MAX_TITLE_CHARACTERS)


def clean_labels(labels: Iterable[str]) -> list[str]:
    names = {clean_line(label.lower(), "labels", LABEL_LENGTH) for label in labels} - {""}
    if len(names) > MOST_LABELS:
        raise RefusalError(_("A thread can have at most %(limit)d labels.") % {"limit": MOST_LABELS}, "labels")
    return sorted(names)
