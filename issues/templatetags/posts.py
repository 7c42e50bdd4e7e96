from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta
from functools import partial
from html import escape
from typing import Any, NamedTuple, Self

from django import template
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone
from django.utils.safestring import SafeString
from django.utils.timesince import timesince
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from issues.models import Post
from issues.text.origin import Origin
from issues.text.plain import plain_text
from issues.text.references import name_meant
from issues.text.remembering import remembering
from issues.text.render import Line, Part, lay_out, lay_out_imported
from issues.transfer.identity import LOCAL_SOURCE, local_number

register = template.Library()

# A file imported from a folder has its path for an id.
_PLAIN_FILE_SUFFIXES = (".txt", ".log", ".out", ".err")


class _Place(NamedTuple):
    """All that a post's HTML depends on, besides its text and the language."""

    post_id: int
    log_key: str
    thread_id: int
    source_url: str
    mentions: tuple[str, ...]
    has_foreign_markup: bool
    is_written_here: bool
    numbers_are_the_sources: bool

    @classmethod
    def of(cls, post: Post) -> Self:
        thread = post.thread
        # Some sources do not number their threads, and a reply that was split off has lost its own.
        is_numbered = _is_from_another_tracker(post) and thread.external_id.isdecimal()
        return cls(
            post_id=post.pk,
            log_key=post.log_key,
            thread_id=thread.pk,
            source_url=thread.source_url,
            mentions=tuple(post.mentions),
            has_foreign_markup=_has_foreign_markup(post),
            is_written_here=not post.external_id,
            numbers_are_the_sources=is_numbered,
        )


@register.simple_tag
def post_body(post: Post, key_lines: Mapping[int, set[int]]) -> SafeString:
    """`key_lines` maps a post's id to the lines that stay unfolded and highlighted."""
    return _html(post.text, _Place.of(post), frozenset(key_lines.get(post.pk, ())), get_language())


@register.simple_tag
def post_excerpt(post: Post, text: str) -> SafeString:
    """A slice of the post's text, by the post's rules. Its lines are numbered from 1."""
    return _html(text, _Place.of(post), frozenset(), get_language())


@remembering(max_characters=5_000_000)
def _html(text: str, place: _Place, key_lines: frozenset[int], language: str) -> SafeString:
    linker = partial(_link, place)
    blocks: Iterable[Part]
    if place.has_foreign_markup:
        blocks = lay_out_imported(text, Origin(place.source_url), key_lines, linker)
    else:
        blocks = lay_out(text, key_lines, linker)
    return render_to_string("issues/_post_body.html", {"place": place, "blocks": blocks})


@register.simple_tag
def log_lines(lines: Iterable[Line], place: _Place | None) -> SafeString:
    """Render a log's lines. A template loop costs ten times as much, and there may be thousands."""
    spans = []
    for line in lines:
        attributes = "" if line.text else ' class="blank"'
        if place and line.is_key:
            attributes = f' class="key" id="post-{place.post_id}-L{line.number}"'
        html = line.html or escape(line.text)
        spans.append(f'<span data-line="{line.number}"{attributes}>{html}\n</span>')
    return SafeString("".join(spans))


def _has_foreign_markup(post: Post) -> bool:
    return _is_from_another_tracker(post) and not post.thread.external_id.lower().endswith(
        _PLAIN_FILE_SUFFIXES
    )


def _is_from_another_tracker(post: Post) -> bool:
    """Not so if it was written on a Dejalog site, even if it was then exported and imported."""
    if not post.external_id or post.thread.source == LOCAL_SOURCE:
        return False
    return local_number((LOCAL_SOURCE, post.external_id)) is None


def _link(place: _Place, reference: str) -> tuple[int, str] | None:
    """A number is linked unchecked, so that the link tells nothing of a private thread."""
    if reference.startswith("#"):
        url = _thread_url(place, reference[1:])
        return (len(reference), url) if url else None
    name = name_meant(reference[1:], place.mentions)
    return (1 + len(name), reverse("threads", query={"author": name})) if name else None


def _thread_url(place: _Place, number: str) -> str | None:
    if place.is_written_here:
        return reverse("thread", args=[number])
    if place.numbers_are_the_sources:
        return reverse("reference", args=[place.thread_id, number])
    return None


@register.inclusion_tag("issues/_post_body.html")
def text_body(text: str) -> dict[str, Any]:
    return {"blocks": lay_out(text)}


@register.filter
def ago(time: datetime) -> str:
    age = timezone.now() - time
    if timedelta(0) <= age < timedelta(minutes=1):
        return _("just now")
    if timedelta(0) <= age < timedelta(days=30):
        return _("%(time)s ago") % {"time": timesince(time, depth=1)}
    return time.date().isoformat()


@register.filter
def mask_name(kind: str) -> str:
    return {
        "token": _("Token"),
        "key": _("Key"),
        "password": _("Password"),
        "private-key": _("Private key"),
        "address": _("Network address"),
        "email": _("E-mail address"),
        "user": _("Home folder"),
        "share-code": _("Share code"),
    }[kind]


@register.filter
def is_post(entry: object) -> bool:
    return isinstance(entry, Post)


register.filter(plain_text)
