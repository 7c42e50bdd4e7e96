"""What an admin does with connections."""

from typing import Any

from django.db import IntegrityError, transaction
from django.utils import timezone
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from issues import access
from issues.actions.webhooks import require_allowed
from issues.errors import ConflictError, RefusalError
from issues.models import User
from kb.integrations.services import TAKING_REPLIES, source_name
from kb.integrations.tokens import seal
from kb.models import Connection

_SETTINGS = ["sealed_token", "closed_as", "replies", "replies_since", "language"]


def connect(
    admin: User, *, kind: str, address: str, space: str, site_url: str, **choices: Any
) -> Connection:
    access.require_admin(admin)
    address = address.partition("#")[0].partition("?")[0].rstrip("/")
    require_allowed(address, "address")
    connection = Connection(
        kind=kind,
        address=address,
        source=source_name(kind, address),
        space=access.space_to_post_in(admin, space),
        site_url=site_url,
    )
    _choose(connection, **choices)
    try:
        with transaction.atomic():
            connection.save()
    except IntegrityError:
        raise ConflictError(_("This source is connected already."), "address") from None
    return connection


def change(admin: User, connection: Connection, **choices: Any) -> None:
    access.require_admin(admin)
    _choose(connection, **choices)
    connection.due_at = timezone.now()
    connection.save(update_fields=[*_SETTINGS, "due_at"])


def set_active(admin: User, connection: Connection, is_active: bool) -> None:
    """Pause a connection, or have it run now."""
    access.require_admin(admin)
    Connection.objects.filter(pk=connection.pk).update(is_active=is_active, due_at=timezone.now())


def disconnect(admin: User, connection: Connection) -> None:
    """Forget a connection and its token. Its threads stay."""
    access.require_admin(admin)
    connection.delete()


def _choose(
    connection: Connection, *, token: str, closed_as: str, replies: str, language: str = ""
) -> None:
    """An empty token keeps the stored one."""
    if not (token.isascii() and token.isprintable()):
        raise RefusalError(_("This is no token: it holds unusual characters."), "token")
    connection.sealed_token = seal(token) or connection.sealed_token
    is_replying = replies != Connection.Replies.OFF
    if is_replying and connection.kind not in TAKING_REPLIES:
        raise RefusalError(_("Dejalog replies to issues alone."), "replies")
    needs_token = is_replying or connection.kind == Connection.Kind.DISCUSSIONS
    if needs_token and not connection.sealed_token:
        raise RefusalError(_("This needs a token."), "token")
    connection.replies_since = (connection.replies_since or timezone.now()) if is_replying else None
    connection.replies = replies
    connection.closed_as = closed_as
    connection.language = language or connection.language or get_language()
