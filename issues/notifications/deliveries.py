"""Send due deliveries to webhooks, with retries. A message arrives at least once."""

import json
import logging
import random
import socket
import time
from contextlib import suppress
from datetime import timedelta
from threading import Thread
from typing import Any, NamedTuple

from django.conf import settings
from django.db import connections
from django.db.models import QuerySet
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from issues.models import AnalysisJob, Delivery, Webhook
from issues.models.webhooks import TEST_TOPIC
from issues.notifications import outbound
from issues.notifications.messages import SERVICES, Findings, message_for, no_findings
from issues.text.intake import storable

logger = logging.getLogger(__name__)

_WAIT_FOR_ANALYSIS = timedelta(seconds=30)
_RETRY_GAP_SECONDS = [5, 300, 1_800, 2 * 3_600, 5 * 3_600, 10 * 3_600, 14 * 3_600]
_PAUSE_WHEN_DOWN_SECONDS = 30
_LEASE = timedelta(minutes=2)
_LOG_LIFE = timedelta(days=30)
_MAX_DELIVERIES_PER_TURN = 20
_GONE = 410


class _Outcome(NamedTuple):
    text: str
    is_sent: bool = False
    may_retry: bool = False
    wait: int = 0


def send_due(findings: Findings) -> None:
    """Give each webhook a thread of its own, so that one which hangs holds up nothing else."""
    free = Webhook.objects.filter(is_active=True, quiet_until__lte=timezone.now())
    hooks = free.filter(deliveries__in=_due()).distinct()
    senders = [Thread(target=_send_to, args=[hook, findings], daemon=True) for hook in hooks]
    deadline = time.monotonic() + settings.WEBHOOK_PATIENCE_SECONDS
    for sender in senders:
        sender.start()
    for sender in senders:
        sender.join(max(deadline - time.monotonic(), 0))


def _send_to(hook: Webhook, findings: Findings) -> None:
    due = _due().filter(webhook=hook).select_related("webhook", "thread", "post", "actor")
    if hook.kind != Webhook.Kind.STANDARD:
        # A chat is told the cause, so it waits a little for the worker to find it.
        at_work = AnalysisJob.objects.exclude(state=AnalysisJob.State.FAILED).values("thread")
        due = due.exclude(thread__in=at_work, created_at__gt=timezone.now() - _WAIT_FOR_ANALYSIS)
    try:
        for _turn in range(_MAX_DELIVERIES_PER_TURN):
            if not _lease(hook):
                break
            delivery = due.first()
            pause = timedelta(seconds=send(delivery, findings) if delivery else 0)
            Webhook.objects.filter(pk=hook.pk).update(quiet_until=timezone.now() + pause)
            if not delivery:
                break
    except Exception:
        logger.exception("Could not send to webhook %d", hook.pk)
    finally:
        connections.close_all()


def _lease(hook: Webhook) -> bool:
    """Reserve a webhook for this sender, and return whether it was free."""
    now = timezone.now()
    free = Webhook.objects.filter(pk=hook.pk, is_active=True, quiet_until__lte=now)
    return bool(free.update(quiet_until=now + _LEASE))


def send(delivery: Delivery, findings: Findings = no_findings) -> float:
    """Attempt a delivery, and return the seconds for which to leave its receiver alone."""
    row = Delivery.objects.filter(pk=delivery.pk)
    thread = delivery.thread
    post = delivery.post
    is_post_gone = post and (post.hidden or post.thread_id != delivery.thread_id)
    if is_post_gone or (thread and not delivery.webhook.may_hear_of(thread)):
        row.update(state=Delivery.State.WITHHELD)
        return 0
    with translation.override(delivery.webhook.language):
        outcome = _attempt(delivery, findings)
    attempts = delivery.attempts + 1
    state = Delivery.State.SENT if outcome.is_sent else Delivery.State.FAILED
    wait = 0.0
    if outcome.may_retry and delivery.topic != TEST_TOPIC and attempts <= len(_RETRY_GAP_SECONDS):
        state = Delivery.State.PENDING
        wait = _RETRY_GAP_SECONDS[attempts - 1] * random.uniform(1, 1.2)  # noqa: S311
    due_at = timezone.now() + timedelta(seconds=max(wait, outcome.wait))
    row.update(state=state, attempts=attempts, outcome=storable(outcome.text)[:500], due_at=due_at)
    return float(max(SERVICES[delivery.webhook.kind]["gap"], outcome.wait))


def forget_old() -> None:
    Delivery.objects.filter(created_at__lt=timezone.now() - _LOG_LIFE).delete()


def _due() -> QuerySet[Delivery]:
    return Delivery.objects.filter(state=Delivery.State.PENDING, due_at__lte=timezone.now())


def _attempt(delivery: Delivery, findings: Findings) -> _Outcome:
    hook = delivery.webhook
    try:
        reply = outbound.post(*message_for(delivery, timezone.now(), findings))
    except outbound.RefusedError as error:
        return _Outcome(str(error))
    except socket.gaierror:
        text = _("This host name cannot be found.")
        return _Outcome(text, may_retry=True, wait=_PAUSE_WHEN_DOWN_SECONDS)
    except OSError as error:
        return _Outcome(str(error), may_retry=True, wait=_PAUSE_WHEN_DOWN_SECONDS)
    if reply.status == _GONE:
        Webhook.objects.filter(pk=hook.pk).update(is_active=False)
    return _outcome_of(reply, hook.kind)


def _outcome_of(reply: outbound.Reply, kind: str) -> _Outcome:
    service = SERVICES[kind]
    is_standard = kind == Webhook.Kind.STANDARD
    is_ok = 200 <= reply.status < 300
    code = _code_in(reply, service)
    if is_ok and (is_standard or code == 0):
        return _Outcome(f"HTTP {reply.status}", is_sent=True)
    text = f"HTTP {reply.status} {reply.text}".strip()
    if code in service.get("retry_codes", ()):
        return _Outcome(text, may_retry=True, wait=max(reply.retry_after, _PAUSE_WHEN_DOWN_SECONDS))
    # Something else has answered in the chat's place, such as a proxy's sign-in page.
    is_stranger = is_ok and code is None
    # Standard Webhooks retries every failure; a chat's refusals are final.
    may_retry = is_standard or is_stranger or reply.status == 429 or reply.status >= 500
    return _Outcome(text, may_retry=may_retry and reply.status != _GONE, wait=reply.retry_after)


def _code_in(reply: outbound.Reply, service: dict[str, Any]) -> int | None:
    """Return the chat's own verdict, which is 0 for success, or None if the reply holds none."""
    if reply.text.strip() == service.get("success"):
        return 0
    with suppress(ValueError, KeyError, TypeError):
        return int(json.loads(reply.text)[service["code_field"]])
    return None
