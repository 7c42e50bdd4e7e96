"""Whether a thread's links are ready, and how they are asked for again."""

from collections.abc import Collection, Mapping
from functools import reduce
from operator import add
from typing import Any

from django.db import models, transaction
from django.db.models import Case, Exists, F, OuterRef, Q, QuerySet, Value, When
from django.db.models.expressions import Combinable

from issues import access
from issues.models import AnalysisJob, Thread
from kb.links.audiences import audiences_of, audiences_seeing
from kb.models import Link, LinkGeneration
from kb.models.links import EVERY_AUDIENCE, Audience
from kb.queue import send


class State(models.TextChoices):
    PENDING = "pending"
    DONE = "done"
    FAILED = "failed"


def state_of(thread: Thread, viewer: access.Viewer) -> State:
    """Return the state of a thread's analysis and of the viewer's links, which it may ask for."""
    rows = Thread.objects.filter(pk=thread.pk).values_list(
        "jobs__state", "link_generation__stale_for"
    )
    job_states = {state for state, _stale_for in rows if state}
    if job_states:
        return State.FAILED if job_states == {AnalysisJob.State.FAILED} else State.PENDING
    own = audiences_of(viewer, thread)
    if any(stale_for is not None and not stale_for & own for _state, stale_for in rows):
        return State.DONE
    ask_for_links(thread.pk)
    return State.PENDING


def ask_for_links(thread_id: int) -> None:
    """Send the worker a message, and write nothing. If it is lost, the next view sends another."""
    send("kb.tasks.renew_links", thread_id)


def expire_links(threads: QuerySet[Thread]) -> None:
    """Mark all the threads' links as stale.

    Each is relinked when next viewed, so a failure that thousands share costs one statement.
    """
    _expire(threads, Value(EVERY_AUDIENCE.value))


def expire_links_for_readers_of(target: Thread, threads: QuerySet[Thread]) -> None:
    """Mark as stale those of the threads' links among which a target may now belong."""
    if target.is_public:
        expire_links(threads)
        return
    own = Thread.objects.filter(pk=OuterRef("thread"))
    seeing = audiences_seeing(target)
    _expire(threads, _audiences({one: own.filter(seeing[one]) for one in Audience}))


def expire_links_to(ids: Collection[int]) -> None:
    """Mark as stale the links of each audience that is shown one of these threads."""
    inbound = Link.objects.filter(Q(target__in=ids) | Q(via__in=ids))
    own = inbound.filter(thread=OuterRef("thread"))
    linking = Thread.objects.filter(pk__in=inbound.values("thread"))
    _expire(linking, _audiences({one: own.filter(audience=one.value) for one in Audience}))


def _audiences(rows: Mapping[Audience, QuerySet[Any]]) -> Combinable:
    """Return an expression for the audiences whose query has any row."""
    flags = [Case(When(Exists(rows[one]), then=one.value), default=0) for one in Audience]
    return reduce(add, flags)


@transaction.atomic
def _expire(threads: QuerySet[Thread], audiences: Combinable) -> None:
    in_lock_order = LinkGeneration.objects.filter(thread__in=threads).order_by("pk")
    locked = in_lock_order.select_for_update(no_key=True).values("pk")
    LinkGeneration.objects.filter(pk__in=locked).update(
        requested=F("requested") + 1,
        stale_for=F("stale_for").bitor(audiences),  # type: ignore[arg-type]
    )
