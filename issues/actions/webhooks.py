import base64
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

_TIME_TO_FIND_A_TITLE = timedelta(seconds=2)


def add_webhook(
    admin: User,
    *,
    kind: str,
    url: str,
    secret: str,
    topics: Sequence[str],
    site_url: str,
    space: str = "",
) -> Webhook:
    """A chat's secret is the one its service gave; a standard webhook's is made here."""
    access.require_admin(admin)
    try:
        outbound.resolve(url)
    except outbound.RefusedError as error:
        raise RefusalError(str(error), "url") from None
    except OSError:
        raise RefusalError(_("This host name cannot be found."), "url") from None
    if kind == Webhook.Kind.STANDARD:
        secret = "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()
    fields = {
        "kind": kind,
        "url": url,
        "secret": secret,
        "topics": list(topics),
        "site_url": site_url,
        "space": access.named_space(admin, space),
    }
    return Webhook.objects.create(**fields, language=get_language())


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
