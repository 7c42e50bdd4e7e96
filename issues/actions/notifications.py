"""Put news in the inboxes of those who may see it."""

from collections.abc import Collection, Iterable
from typing import Any

from django.conf import settings
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from issues import access
from issues.models import Notification, Subscription, Thread, User

Kind = Notification.Kind


def notify_watchers(
    thread: Thread, kind: Kind, actor: User, besides: Collection[User] = (), **about: Any
) -> None:
    watchers = User.objects.filter(subscriptions__thread=thread, subscriptions__is_watching=True)
    notify([person for person in watchers if person not in besides], thread, kind, actor, **about)


def notify(people: Iterable[User], thread: Thread, kind: Kind, actor: User, **about: Any) -> None:
    others = [person for person in people if person != actor]
    _store(
        [Notification(user=one, thread=thread, kind=kind, actor=actor, **about) for one in others]
    )


def notify_of_fix(fix: Thread, threads: QuerySet[Thread]) -> None:
    """Notify the threads' watchers of a fix, once.

    While one such notification waits unread, a common failure adds no more.
    """
    unread = Notification.objects.filter(
        user=OuterRef("user"), thread=OuterRef("thread"), kind=Kind.FIX, is_read=False
    )
    watching = Subscription.objects.filter(~Exists(unread), thread__in=threads, is_watching=True)
    rows = watching.select_related("user", "thread").order_by("thread", "user")
    _store(
        [Notification(user=row.user, thread=row.thread, kind=Kind.FIX, other=fix) for row in rows]
    )


def notify_of_regression(people: Iterable[User], thread: Thread, fix: Thread, version: str) -> None:
    about = {"thread": thread, "kind": Kind.REGRESSION, "other": fix, "detail": version}
    _store([Notification(user=person, **about) for person in people])


def mark_read(user: User, thread_id: int | None = None) -> None:
    unread = user.notifications.filter(is_read=False)
    if thread_id:
        unread = unread.filter(thread=thread_id)
    unread.update(is_read=True, mail_at=None)


def _store(notifications: list[Notification]) -> None:
    """Store those whose recipient may see every thread that they name."""
    named = {thread for one in notifications for thread in _restricted_threads(one)}
    viewers = {thread: set(access.viewers_of(thread)) for thread in named}
    allowed = []
    for notification in notifications:
        user = notification.user
        if user.is_active and all(user in viewers[t] for t in _restricted_threads(notification)):
            notification.mail_at = (
                timezone.now() if settings.SENDS_MAIL and user.wants_mail else None
            )
            allowed.append(notification)
    Notification.objects.bulk_create(allowed, ignore_conflicts=True, batch_size=1_000)


def _restricted_threads(notification: Notification) -> list[Thread]:
    named = (notification.thread, notification.other)
    return [thread for thread in named if thread and not thread.is_public]
