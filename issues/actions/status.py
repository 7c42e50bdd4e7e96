"""Change a thread's status. Each function takes a locked thread, which its caller saves."""

from collections.abc import Collection

from django.utils.translation import gettext as _

from issues.actions import notifications
from issues.actions.webhooks import queue_webhooks
from issues.errors import ConflictError
from issues.models import Event, Notification, Post, Status, Thread, Topic, User

_WAITING_FOR_A_FIX = (Status.OPEN, Status.NEEDS_INFO)


def transition(
    thread: Thread,
    status: str,
    actor: User | None,
    *,
    answer: Post | None = None,
    master: Thread | None = None,
    notify: bool = True,
) -> None:
    """Set the status, with the answer or master that goes with it. Nothing else changes one.

    An import has no actor. It copies another tracker's word, so nobody is told of it.
    `notify` is false where the watchers get a notification of another kind.
    """
    if actor and not thread.is_unsolved and status in _WAITING_FOR_A_FIX:
        withdraw_version(thread, actor)
        if thread.status == Status.RESOLVED:
            withdraw_fix(thread)
    thread.status = status
    thread.answered_in_question = answer is not None and answer.is_question
    thread.accepted_post = None if thread.answered_in_question else answer
    thread.duplicate_of = master
    if actor:
        queue_webhooks(Topic.STATUS, thread, actor)
    if actor and notify and master:
        notifications.notify_of_duplicate(thread, master, actor)
    elif actor and notify:
        notifications.notify_watchers(thread, Notification.Kind.STATUS, actor, detail=status)


def withdraw_fix(thread: Thread) -> None:
    """Rule out every post so far as the fix."""
    thread.accepted_post = None
    thread.answered_in_question = False
    thread.fix_basis = ""
    thread.fixed_at_source = False
    thread.posts.update(ruled_out=True)


def withdraw_version(thread: Thread, actor: User) -> None:
    """Stop saying that a version fixes the thread. The timeline keeps which one it was."""
    if thread.fixed_in:
        thread.events.create(
            kind=Event.Kind.CHANGED, actor=actor, field="fixed_in", old=thread.fixed_in
        )
        thread.fixed_in = ""


def awaits_retest(thread: Thread) -> bool:
    """Whether the version that was to fix the thread is out, and nobody has said if it does."""
    if thread.status not in _WAITING_FOR_A_FIX or not thread.fixed_in:
        return False
    return thread.events.filter(kind=Event.Kind.RELEASED, new=thread.fixed_in).exists()


def fail_retest(thread: Thread, actor: User) -> None:
    """Stop offering the released version, and the replies that promised it."""
    withdraw_version(thread, actor)
    withdraw_fix(thread)


def require_status_as_seen(thread: Thread, seen_statuses: Collection[str]) -> None:
    if seen_statuses and thread.status not in seen_statuses:
        message = _(
            "#%(number)d has become “%(status)s” since your page was loaded. Nothing was changed."
        )
        details = {"number": thread.pk, "status": thread.get_status_display()}
        raise ConflictError(message % details)


def require_retest_as_seen(thread: Thread, seen_version: str) -> None:
    if seen_version and not (awaits_retest(thread) and thread.fixed_in == seen_version):
        message = _("This thread no longer waits for word on that version. Nothing was changed.")
        raise ConflictError(message)
