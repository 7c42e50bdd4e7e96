"""Icons, avatars and other small parts of the design."""

from functools import cache
from zlib import crc32

from django import template
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString
from heroicons.templatetags.heroicons import heroicon_micro

from issues.models import Status, User

register = template.Library()

_HUES = ("red", "orange", "green", "teal", "blue", "purple", "pink")
_STATUS_ICONS: dict[str, str] = {
    Status.OPEN: "exclamation-circle",
    Status.NEEDS_INFO: "question-mark-circle",
    Status.FIX_PENDING: "clock",
    Status.RESOLVED: "check-circle",
    Status.DUPLICATE: "document-duplicate",
    Status.CLOSED: "minus-circle",
}


@register.simple_tag(name="icon")
@cache
def icon(name: str, style: str = "") -> str:
    """Draw one of Heroicons' 16 px icons. It is decoration, so words must stand beside it."""
    return heroicon_micro(name, **{"class": f"icon {style}".strip()})  # type: ignore[arg-type]


@register.simple_tag
def status_icon(status: str) -> str:
    return icon(_STATUS_ICONS[status], status)


@register.simple_tag
def avatar(person: User) -> SafeString:
    words = person.name.replace("-", " ").replace("_", " ").replace(".", " ").split()
    initials = "".join(word[0] for word in words[:2] if not word.isdecimal()).upper()
    return format_html(
        '<span class="avatar {}" data-initials="{}" aria-hidden="true"></span>',
        hue_of(person.name),
        initials or person.name[:1],
    )


def hue_of(name: str) -> str:
    """Return the same hue for a name on every page."""
    return _HUES[crc32(name.encode()) % len(_HUES)]


@register.simple_tag
def nav_link(request: HttpRequest | str, route: str, label: str) -> SafeString:
    """The request is "" on an error page that is drawn without one."""
    url = reverse(route)
    is_current = isinstance(request, HttpRequest) and request.path.startswith(url)
    current = SafeString(' aria-current="true"' if is_current else "")
    return format_html('<a href="{}"{}>{}</a>', url, current, label)
