from collections.abc import Collection, Iterable

from django.conf import settings
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from issues import access, limits
from issues.actions.changes import locked, request_work, save_with_change
from issues.errors import ConflictError, RefusalError
from issues.models import Event, Label, Post, Status, Thread, User
from issues.text import summary


def open_thread(
    author: User,
    text: str,
    *,
    title: str = "",
    labels: Iterable[str] = (),
    private: bool = False,
    keep: Collection[str] = (),
    hide: Collection[str] = (),
) -> Thread:
    """`keep` and `hide` name masks: secrets to leave as typed, and personal details to replace."""
    text, title = limits.clean_post(text, keep=keep, hide=hide), limits.clean_title(title, keep=keep, hide=hide)
    labels = limits.clean_labels(labels)
    if not title and not text.strip():
        raise RefusalError(_("Describe the problem or paste a log."), "text")
    thread = Thread(
        author=author, title=title or _fit(summary.first_line(text)), title_is_provisional=not title, private=private
    )
    with transaction.atomic():
        save_with_change(thread)
        question = thread.posts.create(number=0, author=author, text=text, created_at=thread.created_at)
        thread.events.create(kind=Event.Kind.OPENED, actor=author, post=question)
        add_labels(thread, labels)
    return thread


def reply(author: User, thread: Thread, text: str, *, keep: Collection[str] = (), hide: Collection[str] = ()) -> Post:
    text = limits.clean_post(text, keep=keep, hide=hide)
    if not text.strip():
        raise RefusalError(_("Write something first."), "text")
    with transaction.atomic():
        thread = locked(thread)
        thread.reply_count += 1
        post = thread.posts.create(number=thread.reply_count, author=author, text=text)
        record_event(thread, Event.Kind.REPLIED, author, post=post)
    return post


@transaction.atomic
def accept(actor: User, thread: Thread, post_id: int) -> Thread:
    access.require_say(actor, thread)
    thread = locked(thread)
    post = thread.posts.defer("text").filter(pk=post_id).first()
    if post is None:
        raise RefusalError(_("This thread has no such post."), "post")
    if post.is_question:
        raise RefusalError(_("The question cannot be its own answer. Reply with the fix, then accept that."), "post")
    if (thread.status, thread.accepted_post_id) != (Status.RESOLVED, post.pk):
        thread.status, thread.accepted_post, thread.duplicate_of = Status.RESOLVED, post, None
        record_event(thread, Event.Kind.ACCEPTED, actor, post=post)
    return thread


@transaction.atomic
def reopen(actor: User, thread: Thread, reason: str = "") -> Thread:
    access.require_say(actor, thread)
    reason = limits.clean_line(reason, "reason", limits.REASON_LENGTH)
    thread = locked(thread)
    if thread.status == Status.OPEN:
        raise ConflictError(_("This thread is already open."))
    thread.status, thread.accepted_post, thread.duplicate_of = Status.OPEN, None, None
    record_event(thread, Event.Kind.REOPENED, actor, reason=reason)
    return thread


def retry_work(actor: User, thread: Thread) -> None:
    access.require_say(actor, thread)
    request_work(thread)


def replace_provisional_title(thread: Thread, title: str) -> None:
    thread.title = _fit(title) or thread.title
    Thread.objects.filter(pk=thread.pk, title_is_provisional=True).update(title=thread.title)


def add_labels(thread: Thread, names: list[str]) -> None:
    if names:
        Label.objects.bulk_create([Label(name=name) for name in names], ignore_conflicts=True)
        thread.labels.add(*Label.objects.filter(name__in=names))


def _fit(title: str) -> str:
    return summary.shorten(title, settings.MAX_TITLE_CHARACTERS)


def record_event(thread: Thread, kind: Event.Kind, actor: User, *, post: Post | None = None, reason: str = "") -> None:
    """Save a locked thread with a line in its timeline."""
    thread.events.create(kind=kind, actor=actor, post=post, reason=reason)
    thread.updated_at = timezone.now()
    save_with_change(thread)
