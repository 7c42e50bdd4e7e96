"""Checks on every text that comes in. Each `clean_` function returns it as it will be stored."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from itertools import islice

from django.conf import settings
from django.utils.translation import gettext as _

from issues.errors import RefusalError, TooLargeError
from issues.models.spaces import LABEL_LENGTH
from issues.text.intake import storable
from issues.text.masks import MARK, MAX_LISTED, Mask, Masker
from issues.text.terminal import without_escapes

MAX_LABELS = 20
REASON_LENGTH = 1_000
_MAX_LINES = 100
_MAX_GROWTH = 4  # How many times longer masks can make a text.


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


def fits_in_a_post(text: str) -> bool:
    """A mask counts as one byte, so that masking never takes a post past the limit."""
    limit = settings.MAX_POST_BYTES
    if len(text) > _MAX_GROWTH * limit:
        return False
    size = len(text.encode(errors="replace"))
    return size <= limit or (
        size <= _MAX_GROWTH * limit and len(MARK.sub("-", text).encode(errors="replace")) <= limit
    )


def within_post_limit(text: str) -> str:
    """Storable, but with its secrets still in it."""
    if not fits_in_a_post(text):
        raise too_large(settings.MAX_POST_BYTES)
    return storable(text)


def masker_for(
    texts: Iterable[str],
    lines: Iterable[str] = (),
    *,
    keep: Collection[str] = (),
    hide: Collection[str] = (),
) -> Masker:
    """Return one masker for a submission's posts and fields, so that a secret goes from all."""
    posts = [within_post_limit(text) for text in texts]
    fields = [_one_line(line[: settings.MAX_POST_BYTES]) for line in islice(lines, _MAX_LINES)]
    return Masker(*posts, *fields, keep=keep, hide=hide)


def masks_in(text: str, title: str = "", labels: Collection[str] = ()) -> list[Mask]:
    """What an author should see before posting. The masks of a title or a label are on line 0."""
    lines = [within_post_limit(title), *labels]
    masker = masker_for([text], lines)
    in_lines = [
        replace(mask, line=0)
        for line in lines[: MAX_LABELS + 1]
        for mask in masker.masks_in(_one_line(line))
    ]
    distinct = {mask.id: mask for mask in [*in_lines, *masker.masks_in(within_post_limit(text))]}
    return sorted(distinct.values(), key=lambda mask: not mask.is_secret)[:MAX_LISTED]


def clean_post(text: str, masker: Masker | None = None) -> str:
    return (masker or Masker()).mask(within_post_limit(text))


def within_characters(text: str, field: str, limit: int) -> str:
    if len(text) > limit:
        message = _("This has %(length)d characters, and the limit is %(limit)d.")
        raise RefusalError(message % {"length": len(text), "limit": limit}, field)
    return storable(text)


def clean_line(text: str, field: str, limit: int, masker: Masker | None = None) -> str:
    return (masker or Masker()).mask(within_characters(_one_line(text), field, limit))[:limit]


def clean_title(title: str, masker: Masker | None = None) -> str:
    return clean_line(title, "title", settings.MAX_TITLE_CHARACTERS, masker)


def clean_reason(reason: str) -> str:
    return clean_line(reason, "reason", REASON_LENGTH)


def clean_labels(labels: Iterable[str], masker: Masker | None = None) -> list[str]:
    names = {
        clean_line(label, "labels", LABEL_LENGTH, masker).lower()[:LABEL_LENGTH] for label in labels
    } - {""}
    if len(names) > MAX_LABELS:
        raise RefusalError(
            _("A thread can have at most %(limit)d labels.") % {"limit": MAX_LABELS}, "labels"
        )
    return sorted(names)


def _one_line(text: str) -> str:
    return storable(" ".join(without_escapes(text).split()))
