"""Send due deliveries to webhooks, with retries. A message arrives at least once."""

import json
import random
from contextlib import suppress
from datetime import timedelta
from typing import NamedTuple

from django.db.models import QuerySet
from django.utils import timezone

from issues.models import Delivery, Webhook
from issues.models.webhooks import TEST_TOPIC
from issues.notifications import outbound
from issues.notifications.messages import SERVICES, message_for
from issues.text.intake import storable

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


def send_due() -> None:
    for hook in Webhook.objects.filter(is_active=True, deliveries__in=_due()).distinct():
        for _turn in range(_MAX_DELIVERIES_PER_TURN):
            if not _lease(hook):
                break
            delivery = (
                _due()
                .filter(webhook=hook)
                .select_related("webhook", "thread", "post", "actor")
                .first()
            )
            pause = send(delivery) if delivery else 0
            Webhook.objects.filter(pk=hook.pk).update(
                quiet_until=timezone.now() + timedelta(seconds=pause)
            )
            if not delivery:
                break


def _lease(hook: Webhook) -> bool:
    """Reserve a webhook for this sender, and return whether it was free."""
    now = timezone.now()
    free = Webhook.objects.filter(pk=hook.pk, is_active=True, quiet_until__lte=now)
    return bool(free.update(quiet_until=now + _LEASE))


def send(delivery: Delivery) -> float:
    """Attempt a delivery, and return the seconds for which to leave its receiver alone."""
    row = Delivery.objects.filter(pk=delivery.pk)
    thread = delivery.thread
    post = delivery.post
    is_post_gone = post and (post.hidden or post.thread_id != delivery.thread_id)
    if is_post_gone or (thread and not delivery.webhook.may_hear_of(thread)):
        row.update(state=Delivery.State.WITHHELD)
        return 0
    outcome = _attempt(delivery)
    attempts = delivery.attempts + 1
    state = Delivery.State.SENT if outcome.is_sent else Delivery.State.FAILED
    wait = 0.0
    if outcome.may_retry and delivery.topic != TEST_TOPIC and attempts <= len(_RETRY_GAP_SECONDS):
        state = Delivery.State.PENDING
        wait = _RETRY_GAP_SECONDS[attempts - 1] * random.uniform(1, 1.2)  # noqa: S311
    due_at = timezone.now() + timedelta(seconds=max(wait, outcome.wait))
    row.update(state=state, attempts=attempts, outcome=storable(outcome.text)[:200], due_at=due_at)
    return float(max(SERVICES[delivery.webhook.kind]["gap"], outcome.wait))


def forget_old() -> None:
    Delivery.objects.filter(created_at__lt=timezone.now() - _LOG_LIFE).delete()


def _due() -> QuerySet[Delivery]:
    return Delivery.objects.filter(state=Delivery.State.PENDING, due_at__lte=timezone.now())


def _attempt(delivery: Delivery) -> _Outcome:
    hook = delivery.webhook
    try:
        reply = outbound.post(*message_for(delivery, timezone.now()))
    except outbound.RefusedError as error:
        return _Outcome(str(error))
    except OSError as error:
        return _Outcome(str(error), may_retry=True, wait=_PAUSE_WHEN_DOWN_SECONDS)
    text = f"HTTP {reply.status}"
    service = SERVICES[hook.kind]
    if reply.status == _GONE:
        Webhook.objects.filter(pk=hook.pk).update(is_active=False)
        return _Outcome(text)
    if not 200 <= reply.status < 300:
        # Standard Webhooks retries every failure; a chat's refusals are final.
        may_retry = hook.kind == Webhook.Kind.STANDARD or reply.status == 429 or reply.status >= 500
        return _Outcome(text, may_retry=may_retry, wait=reply.retry_after)
    code = 0
    with suppress(ValueError, KeyError, TypeError):
        code = int(json.loads(reply.text)[service["code_field"]])
    if code and code in service["retry_codes"]:
        return _Outcome(f"{text} {reply.text}", may_retry=True, wait=_PAUSE_WHEN_DOWN_SECONDS)
    if code:
        return _Outcome(f"{text} {reply.text}")
    return _Outcome(text, is_sent=True)
