from collections.abc import Mapping
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from django import template
from django.db.models import Model
from django.urls import reverse
from django.utils import timezone
from django.utils.timesince import timesince
from django.utils.translation import gettext as _

from issues.models import Post
from issues.text.references import name_meant
from issues.text.render import lay_out

register = template.Library()

_PREVIEW_CHARACTERS = 700


@register.inclusion_tag("issues/_post_body.html")
def post_body(post: Post, key_lines: Mapping[int, set[int]]) -> dict[str, Any]:
    """`key_lines` maps a post's id to the lines that stay unfolded and highlighted."""
    return {"post": post, "blocks": lay_out(post.text, key_lines.get(post.pk, set()), partial(_link, post))}


def _link(post: Post, reference: str) -> tuple[int, str] | None:
    """A number is linked unchecked, so that the link tells nothing of a private thread."""
    if reference.startswith("#"):
        # An imported post counts in the other tracker's numbers.
        return None if post.external_id else (len(reference), reverse("thread", args=[reference[1:]]))
    name = name_meant(reference[1:], post.mentions)
    return (1 + len(name), reverse("threads", query={"author": name})) if name else None


@register.inclusion_tag("issues/_post_body.html")
def post_preview(post: Post) -> dict[str, Any]:
    is_cut = len(post.text) > _PREVIEW_CHARACTERS
    return {"post": post, "blocks": lay_out(post.text[:_PREVIEW_CHARACTERS] + "…" * is_cut), "is_cut": is_cut}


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
def is_post(entry: Model) -> bool:
    return isinstance(entry, Post)
