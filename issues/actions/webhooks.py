import base64
import re
import secrets
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from django.utils import timezone
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from issues import access
from issues.errors import RefusalError
from issues.models import Delivery, Post, Thread, Topic, User, Webhook
from issues.models.webhooks import TEST_TOPIC
from issues.notifications import outbound

_SECRET_PREFIX = "whsec_"  # noqa: S105
_STANDARD_SECRET = re.compile(
    r"whsec_(?:[A-Za-z0-9+/]{4}){8,21}(?:[A-Za-z0-9+/]{2}[A-Za-z0-9+/=]=)?"
)
_EDITED_FIELDS = ["name", "url", "secret", "topics", "space"]
_TIME_TO_FIND_A_TITLE = timedelta(seconds=2)


def add_webhook(admin: User, *, kind: str, site_url: str, **choices: Any) -> Webhook:
    webhook = Webhook(kind=kind, site_url=site_url, language=get_language())
    edit_webhook(admin, webhook, **choices)
    return webhook


def edit_webhook(
    admin: User,
    webhook: Webhook,
    *,
    name: str,
    url: str,
    secret: str,
    topics: Sequence[str],
    space: str = "",
) -> None:
    """An empty address or secret keeps the stored one."""
    access.require_admin(admin)
    if url:
        require_allowed(url, "url")
    webhook.name = name
    webhook.url = url or webhook.url
    webhook.secret = _checked_secret(webhook.kind, secret) or webhook.secret
    if webhook.kind == Webhook.Kind.STANDARD and not webhook.secret:
        webhook.secret = _SECRET_PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()
    webhook.topics = list(topics)
    webhook.space = access.named_space(admin, space)
    webhook.save(update_fields=_EDITED_FIELDS if webhook.pk else None)


def require_allowed(url: str, field: str) -> None:
    try:
        outbound.resolve(url)
    except outbound.RefusedError as error:
        raise RefusalError(str(error), field) from None
    except OSError:
        raise RefusalError(_("This host name cannot be found."), field) from None


def _checked_secret(kind: str, secret: str) -> str:
    if secret and kind in (Webhook.Kind.WECOM, Webhook.Kind.SLACK):
        raise RefusalError(_("This service takes no signing secret."), "secret")
    if secret and kind == Webhook.Kind.STANDARD and not _STANDARD_SECRET.fullmatch(secret):
        message = _("Give whsec_ and 24 to 64 bytes in base64, or leave it empty to have one made.")
        raise RefusalError(message, "secret")
    return secret


def set_active(admin: User, webhook: Webhook, is_active: bool) -> None:
    access.require_admin(admin)
    webhook.is_active = is_active
    webhook.save(update_fields=["is_active"])


def remove_webhook(admin: User, webhook: Webhook) -> None:
    access.require_admin(admin)
    webhook.delete()


def queue_test(admin: User, webhook: Webhook) -> Delivery:
    access.require_admin(admin)
    # Not due: the caller sends it at once, and only once.
    return webhook.deliveries.create(topic=TEST_TOPIC, actor=admin, state=Delivery.State.FAILED)


def queue_webhooks(
    topic: Topic, thread: Thread, actor: User, post: Post | None = None, **more: Any
) -> None:
    """Part of the transaction that made the news, so none is lost and none is false."""
    hooks = [hook for hook in webhooks_for(topic) if hook.may_hear_of(thread)]
    news = {"topic": topic, "thread": thread, "post": post, "actor": actor, "status": thread.status}
    due_at = timezone.now() + _TIME_TO_FIND_A_TITLE
    Delivery.objects.bulk_create(
        Delivery(webhook=hook, due_at=due_at, **news, **more) for hook in hooks
    )


def webhooks_for(topic: Topic) -> list[Webhook]:
    return [hook for hook in Webhook.objects.filter(is_active=True) if topic in hook.topics]
