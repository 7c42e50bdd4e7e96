"""Opening, answering and settling a thread."""

from collections.abc import Collection

from django.conf import settings
from django.db import transaction
from django.db.models import Max
from django.utils.translation import gettext as _

from issues import access, limits
from issues.actions import notifications, subscriptions
from issues.actions.attachments import attach
from issues.actions.drafts import Draft
from issues.actions.jobs import locked, request_work, save_with_job
from issues.actions.labels import add_labels, require_known_labels
from issues.actions.mentions import follow_references
from issues.actions.placing import place_in
from issues.actions.status import (
    awaits_retest,
    fail_retest,
    require_retest_as_seen,
    require_status_as_seen,
    transition,
)
from issues.actions.timeline import record_event
from issues.actions.webhooks import queue_webhooks
from issues.errors import ConflictError, RefusalError
from issues.models import Event, Notification, Post, Status, Thread, Topic, User
from issues.text import summary
from issues.text.retest import says_still_broken


@transaction.atomic
def open_thread(draft: Draft, *, private: bool = False, space: str | None = None) -> Thread:
    """Open a thread in the space with this slug, or else in the author's default one."""
    if not (draft.title or draft.text.strip() or draft.attachments):
        raise RefusalError(_("Describe the problem or paste a log."), "text")
    author = draft.author
    title = draft.title or title_from(draft.text)
    thread = Thread(
        author=author, title=title, title_is_provisional=not draft.title, private=private
    )
    place_in(thread, access.space_to_post_in(author, space))
    require_known_labels(author, thread.space, draft.labels)
    save_with_job(thread)
    question = thread.posts.create(
        number=0, author=author, text=draft.text, created_at=thread.created_at
    )
    thread.events.create(kind=Event.Kind.OPENED, actor=author, post=question)
    add_labels(thread, draft.labels)
    attach(author, question, draft.attachments)
    subscriptions.start_watching(author, thread)
    mentioned = follow_references(author, question)
    notifications.notify_space_watchers(thread, besides=mentioned)
    queue_webhooks(Topic.OPENED, thread, author)
    return thread


@transaction.atomic
def reply(draft: Draft, thread: Thread) -> Post:
    if not (draft.text.strip() or draft.attachments):
        raise RefusalError(_("Write something first."), "text")
    author = draft.author
    thread = locked(thread)
    post = thread.posts.create(number=next_number(thread), author=author, text=draft.text)
    attach(author, post, draft.attachments)
    _follow_reply(thread, post)
    record_event(thread, Event.Kind.REPLIED, author, post=post)
    subscriptions.start_watching(author, thread)
    mentioned = follow_references(author, post)
    notifications.notify_watchers(
        thread, Notification.Kind.REPLY, author, post=post, besides=mentioned
    )
    queue_webhooks(Topic.REPLIED, thread, author, post)
    return post


@transaction.atomic
def add_note(draft: Draft, thread: Thread) -> Post:
    """Add an internal note. The thread is left as it is, so nothing shows others that it exists."""
    thread = locked(thread)
    author = draft.author
    access.require_maintainer(author, thread.space_id)
    if not (draft.text.strip() or draft.attachments):
        raise RefusalError(_("Write something first."), "text")
    note = thread.posts_and_notes.create(
        number=next_number(thread), author=author, text=draft.text, internal=True
    )
    attach(author, note, draft.attachments)
    subscriptions.start_watching(author, thread)
    mentioned = follow_references(author, note)
    notifications.notify_watchers(
        thread, Notification.Kind.NOTE, author, post=note, besides=mentioned
    )
    return note


def _follow_reply(thread: Thread, post: Post) -> None:
    """Open the thread again if the reply is what it was waiting for."""
    author = post.author
    if _fails_retest(thread, post):
        fail_retest(thread, author)
        transition(thread, Status.OPEN, author, notify=False)
        thread.events.create(kind=Event.Kind.REOPENED, actor=author)
    elif author.pk == thread.author_id and thread.status == Status.NEEDS_INFO:
        transition(thread, Status.OPEN, author, notify=False)
        change = {"field": "status", "old": Status.NEEDS_INFO, "new": Status.OPEN}
        thread.events.create(kind=Event.Kind.CHANGED, actor=author, **change)


def _fails_retest(thread: Thread, post: Post) -> bool:
    return (
        awaits_retest(thread)
        and says_still_broken(post.text)
        and access.is_affected(post.author, thread)
    )


@transaction.atomic
def accept(actor: User, thread: Thread, post_id: int) -> Thread:
    access.require_can_manage(actor, thread)
    thread = locked(thread)
    post = thread.posts.defer("text").filter(pk=post_id, hidden=False).first()
    if post is None:
        raise RefusalError(_("This thread has no such post."), "post")
    if post.is_question:
        message = _("The question cannot be its own answer. Reply with the fix, then accept that.")
        raise RefusalError(message, "post")
    if thread.status != Status.RESOLVED or thread.accepted_post_id != post.pk:
        transition(thread, Status.RESOLVED, actor, answer=post)
        thread.posts.filter(pk=post.pk).update(ruled_out=False)
        record_event(thread, Event.Kind.ACCEPTED, actor, post=post)
    return thread


@transaction.atomic
def reopen(
    actor: User,
    thread: Thread,
    reason: str = "",
    *,
    seen_statuses: Collection[str] = (),
    seen_version: str = "",
) -> Thread:
    """Reopen a thread. After a release this says "still broken", which anyone affected may say."""
    thread = locked(thread)
    require_status_as_seen(thread, seen_statuses)
    require_retest_as_seen(thread, seen_version)
    is_retest = awaits_retest(thread)
    if not (is_retest and access.is_affected(actor, thread)):
        access.require_can_manage(actor, thread)
    reason = limits.clean_reason(reason)
    if is_retest:
        fail_retest(thread, actor)
    elif thread.status == Status.OPEN:
        raise ConflictError(_("This thread is already open."))
    transition(thread, Status.OPEN, actor)
    record_event(thread, Event.Kind.REOPENED, actor, reason=reason)
    return thread


def retry_work(actor: User, thread: Thread) -> None:
    access.require_can_manage(actor, thread)
    request_work(thread)


def next_number(thread: Thread) -> int:
    return int(thread.posts_and_notes.aggregate(last=Max("number"))["last"]) + 1


def title_from(text: str) -> str:
    return _fit(summary.first_line(text)) or _("Attached file")


def propose_title(thread: Thread, title: str) -> None:
    """Set a provisional title in memory. `save_provisional_title` stores it."""
    thread.title = _fit(title) or thread.title


def save_provisional_title(thread: Thread) -> None:
    """Store a proposed title.

    The caller has locked the thread and found it unchanged, or a purged secret could come back.
    """
    Thread.objects.filter(pk=thread.pk, title_is_provisional=True).update(title=thread.title)


def _fit(title: str) -> str:
    return summary.shorten(title, settings.MAX_TITLE_CHARACTERS)
