"""Checks that every text passes on its way in. Each `clean_` function returns it as it will be stored."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from django.conf import settings
from django.utils.translation import gettext as _

from issues.errors import RefusalError, TooLargeError
from issues.models.threads import LABEL_LENGTH
from issues.text.intake import storable
from issues.text.masks import MOST_LISTED, Mask, find_masks, masked
from issues.text.terminal import without_escapes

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


def file_too_large() -> TooLargeError:
    message = _("A file may be at most %(limit)s, also when unpacked.")
    return TooLargeError(message % {"limit": size_in_words(settings.MAX_ATTACHMENT_BYTES)}, "file")


def within(text: str, limit: int) -> str:
    """Storable, but with its secrets still in it."""
    if len(text) > limit or len(text.encode(errors="replace")) > limit:
        raise too_large(limit)
    return storable(text)


def masks_in(text: str, title: str = "") -> list[Mask]:
    """What an author should see before posting. A title's masks are on line 0."""
    in_title = [replace(mask, line=0) for mask in find_masks(within(title, settings.MAX_POST_BYTES))]
    distinct = {mask.id: mask for mask in [*in_title, *find_masks(within(text, settings.MAX_POST_BYTES))]}
    return sorted(distinct.values(), key=lambda mask: not mask.is_secret)[:MOST_LISTED]


def clean_post(text: str, **choices: Collection[str]) -> str:
    return masked(within(text, settings.MAX_POST_BYTES), **choices)


def within_characters(text: str, field: str, limit: int) -> str:
    if len(text) > limit:
        message = _("This has %(length)d characters, and the limit is %(limit)d.")
        raise RefusalError(message % {"length": len(text), "limit": limit}, field)
    return storable(text)


def clean_line(text: str, field: str, limit: int, **choices: Collection[str]) -> str:
    return masked(within_characters(" ".join(without_escapes(text).split()), field, limit), **choices)[:limit]


def clean_title(title: str, **choices: Collection[str]) -> str:
    return clean_line(title, "title", settings.MAX_TITLE_CHARACTERS, **choices)


def clean_reason(reason: str) -> str:
    return clean_line(reason, "reason", REASON_LENGTH)


def clean_labels(labels: Iterable[str]) -> list[str]:
    names = {clean_line(label, "labels", LABEL_LENGTH).lower()[:LABEL_LENGTH] for label in labels} - {""}
    if len(names) > MOST_LABELS:
        raise RefusalError(_("A thread can have at most %(limit)d labels.") % {"limit": MOST_LABELS}, "labels")
    return sorted(names)
