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
    people = [person for person in _watchers_of(thread) if person not in besides]
    notify(people, thread, kind, actor, **about)


def notify_space_watchers(thread: Thread, besides: Collection[User]) -> None:
    watchers = User.objects.filter(pk__in=thread.space.watches.values("user"))
    notify([one for one in watchers if one not in besides], thread, Kind.OPENED, thread.author)


def notify_of_duplicate(thread: Thread, master: Thread, actor: User) -> None:
    """Name the master to the watchers who can see it."""
    watchers = set(_watchers_of(thread))
    seeing = set(access.viewers_of(master).filter(pk__in=_watchers_of(thread)))
    notify(seeing, thread, Kind.STATUS, actor, detail=thread.status, other=master)
    notify(watchers - seeing, thread, Kind.STATUS, actor, detail=thread.status)


def _watchers_of(thread: Thread) -> QuerySet[User]:
    return User.objects.filter(subscriptions__thread=thread, subscriptions__is_watching=True)


def notify(
    people: Iterable[User], thread: Thread, kind: Kind, actor: User | None, **about: Any
) -> None:
    others = [person for person in people if person != actor]
    if about.get("post") and about["post"].internal:
        maintainers = set(access.maintainers_of(thread.space_id))
        others = [person for person in others if person in maintainers]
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
    if user.limited_to:
        unread = unread.filter(thread__space=user.limited_to)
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
