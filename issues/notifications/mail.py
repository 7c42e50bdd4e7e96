"""Send notifications by e-mail. The inbox has them all, so an unsent one loses nothing."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.conf import settings
from django.core import signing
from django.core.mail import EmailMessage
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone, translation

from issues import access
from issues.models import Notification, OutgoingMail, User

logger = logging.getLogger(__name__)

SIGNER_SALT = "unsubscribe"
_RETRY_AFTER = timedelta(minutes=10)
_RETRY_SOON_AFTER = timedelta(minutes=1)  # Someone is waiting for these.
_GIVE_UP_AFTER = timedelta(days=1)
_BATCH_SIZE = 50


@contextmanager
def attempting_mail() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        logger.warning("Could not send e-mail: %s", error)


def send_or_queue(message: EmailMessage) -> bool:
    """Send an e-mail about an account, or keep it for later. Return whether it was sent."""
    with attempting_mail():
        message.send()
        return True
    content = {"address": message.to[0], "subject": message.subject, "body": message.body}
    OutgoingMail.objects.create(**content, due_at=timezone.now() + _RETRY_SOON_AFTER)
    return False


def send_due() -> None:
    _send_queued()
    _send_notifications()


def _send_queued() -> None:
    now = timezone.now()
    with attempting_mail():
        for mail in OutgoingMail.objects.filter(due_at__lte=now).order_by("due_at")[:_BATCH_SIZE]:
            row = OutgoingMail.objects.filter(pk=mail.pk)
            if row.filter(due_at=mail.due_at).update(due_at=now + _RETRY_SOON_AFTER):
                if now - mail.created_at < _GIVE_UP_AFTER:
                    EmailMessage(mail.subject, mail.body, to=[mail.address]).send()
                row.delete()


def _send_notifications() -> None:
    now = timezone.now()
    due = (
        Notification.objects.filter(mail_at__lte=now)
        .select_related("user", "thread", "actor", "post")
        .order_by("mail_at")
    )
    with attempting_mail():
        for notification in due[:_BATCH_SIZE]:
            # Putting it off first keeps two senders apart, and is the retry if this one fails.
            row = Notification.objects.filter(pk=notification.pk)
            if row.filter(mail_at=notification.mail_at).update(mail_at=now + _RETRY_AFTER):
                is_recent = now - notification.created_at < _GIVE_UP_AFTER
                if is_recent and (address := _address_for(notification)):
                    _message(notification, address).send()
                row.update(mail_at=None)


def _address_for(notification: Notification) -> str | None:
    user = notification.user
    is_visible = access.visible_notifications(user).filter(pk=notification.pk).exists()
    return address_of(user) if is_visible else None


def address_of(user: User) -> str | None:
    """Return the confirmed address of someone who wants e-mail."""
    if not (user.is_active and user.wants_mail):
        return None
    addresses = user.emailaddress_set.filter(primary=True, verified=True)  # type: ignore[attr-defined]
    return next((str(address.email) for address in addresses), None)


def _message(notification: Notification, address: str) -> EmailMessage:
    key = signing.dumps([notification.user_id, notification.thread_id], salt=SIGNER_SALT)
    unsubscribe = settings.SITE_URL + reverse("unsubscribe", args=[key])
    context = {
        "notification": notification,
        "url": settings.SITE_URL + notification.get_absolute_url(),
        "unsubscribe": unsubscribe,
    }
    with translation.override(notification.user.language or settings.LANGUAGE_CODE):
        body = render_to_string("issues/notification_mail.txt", context)
    headers = {
        "List-Unsubscribe": f"<{unsubscribe}>",
        "List-Unsubscribe-Post": "List-Unsubscribe=One-Click",
        "Auto-Submitted": "auto-generated",
    }
    subject = " ".join(f"[Dejalog #{notification.thread_id}] {notification.thread.title}".split())
    return EmailMessage(subject, body, to=[address], headers=headers)
