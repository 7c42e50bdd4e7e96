from typing import Any, cast

from django.conf import settings
from django.db.models import Count
from django.http import HttpRequest
from django.utils.functional import SimpleLazyObject

from issues import access
from issues.accounts.adapters import INVITATION
from issues.models import Invitation, Label, Space


def site(request: HttpRequest) -> dict[str, Any]:
    theme = request.COOKIES.get("theme")
    spaces = cast(list[Space], SimpleLazyObject(lambda: list(access.visible_spaces(request.user))))
    return {
        "theme": theme if theme in ("light", "dark") else "auto",
        "sends_mail": settings.SENDS_MAIL,
        "has_provider": bool(settings.SOCIALACCOUNT_PROVIDERS),
        "max_post_bytes": settings.MAX_POST_BYTES,
        "max_file_bytes": settings.MAX_ATTACHMENT_BYTES,
        "can_sign_up": lambda: access.can_sign_up(request.session.get(INVITATION)),
        "invited_role": lambda: _invited_role(request),
        "spaces": spaces,
        "defined_labels": SimpleLazyObject(_defined_labels),
        "unread": SimpleLazyObject(lambda: _unread(request)),
    }


def _invited_role(request: HttpRequest) -> str:
    invitation = Invitation.objects.valid(request.session.get(INVITATION, "")).first()
    return invitation.get_role_display() if invitation else ""


def _defined_labels() -> dict[tuple[int, str], Label]:
    """Return them by space id and name. A page shows only those of the threads that it shows."""
    return {(label.space_id, label.name): label for label in Label.objects.filter(is_defined=True)}


def _unread(request: HttpRequest) -> dict[str, Any]:
    """Count the user's unread notifications, and list their threads."""
    user = access.signed_in_user(request)
    if not user.notifications.filter(is_read=False).exists():
        return {"count": 0, "thread_ids": set()}
    unread = access.visible_notifications(user).filter(is_read=False)
    by_thread = dict(unread.values_list("thread").annotate(Count("pk")))
    return {"count": sum(by_thread.values()), "thread_ids": set(by_thread)}
