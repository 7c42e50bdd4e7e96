"""Changing a post after it was sent."""

from collections.abc import Collection

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from issues import access, limits
from issues.actions import notifications, subscriptions
from issues.actions.attachments import attach, mask_in_uploads
from issues.actions.jobs import locked, save_with_job
from issues.actions.mentions import follow_references
from issues.actions.placing import is_seen_by, keep_asker, place_in
from issues.actions.threads import title_from
from issues.actions.timeline import record_event, text_withdrawn
from issues.actions.webhooks import queue_webhooks
from issues.errors import ConflictError, RefusalError
from issues.models import Attachment, Event, Notification, Post, Thread, Topic, User
from issues.text.masks import secret_ids
from issues.transfer.identity import post_identity


def edit_post(
    actor: User,
    post: Post,
    text: str | None = None,
    *,
    version: int | None = None,
    attachments: Collection[int] = (),
    keep: Collection[str] = (),
    hide: Collection[str] = (),
) -> Post:
    """Replace a post's text, or add files. `version` is the one that the editor started from."""
    access.require_authorship(actor, post)
    # What looks like a secret in the stored text is what its author chose to keep.
    kept = {*keep, *secret_ids(post.text), *secret_ids(post.thread.title)}
    masker = limits.masker_for([text or ""], keep=kept, hide=hide)
    if text is not None:
        text = limits.clean_post(text, masker)
        mask_in_uploads(actor, attachments, masker)
    with transaction.atomic():
        thread, post = locked_post(post)
        is_new_text = text is not None and text != post.text
        if is_new_text and version not in (None, post.version):
            raise ConflictError(_("Someone else has edited this post since you began."), "version")
        attach(actor, post, attachments)
        if text is not None and is_new_text:
            if not (text.strip() or post.is_question or post.attachments.exists()):
                raise RefusalError(_("Write something first."), "text")
            earlier = post.text
            rewrite(post, text, actor)
            follow_references(actor, post, earlier)
            withdraw_text(thread, post)
            if post.is_question:
                thread.title = masker.mask(thread.title)
        if (is_new_text or attachments) and not post.internal:
            record_event(thread, Event.Kind.EDITED, actor, post=post)
    return post


def rewrite(post: Post, text: str, editor: User) -> None:
    post.revisions.create(version=post.version, text=post.text, replaced_by=editor)
    post.text = text
    post.version += 1
    post.edited_at = timezone.now()
    if post.is_question:
        post.ruled_out = False  # An asker adds the answer to the question by editing it.
    post.save(update_fields=["text", "version", "edited_at", "ruled_out"])


@transaction.atomic
def split_off(actor: User, post: Post, title: str = "") -> Thread:
    """Move a reply, with its files and history, to a new thread that is as private as this one."""
    access.require_authorship(actor, post)
    title = limits.clean_title(title)
    old, post = locked_post(post)
    if post.internal:
        raise ConflictError(_("An internal note stays where it is."))
    if post.is_question or post.hidden or post.pk == old.accepted_post_id:
        raise ConflictError(
            _("The question, the accepted answer and hidden replies stay where they are.")
        )
    new = Thread(
        author=post.author, title=title or title_from(post.text), title_is_provisional=not title
    )
    new.private = old.private
    new.hidden = old.hidden
    new.created_at = post.created_at
    place_in(new, old.space)
    save_with_job(new)
    if new.in_private_space and is_seen_by(post.author, old):
        keep_asker(new)
    old.events.filter(post=post).update(post=None)
    Notification.objects.filter(post=post).delete()
    Event.objects.filter(post=post).update(other=new)
    # The old thread keeps the reply's outside id, so that a later import does not bring it back.
    external_id = post_identity(post)
    post.thread = new
    post.number = 0
    post.ruled_out = False
    post.save(update_fields=["thread", "number", "ruled_out"])
    withdraw_text(old, post)
    record_event(old, Event.Kind.SPLIT_TO, actor, other=new, old=external_id)
    new.events.create(kind=Event.Kind.SPLIT_FROM, actor=actor, other=old)
    subscriptions.start_watching(post.author, new)
    notifications.notify([post.author], new, Notification.Kind.SPLIT, actor, other=old)
    notifications.notify_space_watchers(new, besides=[actor])
    queue_webhooks(Topic.OPENED, new, actor)
    return new


@transaction.atomic
def remove_attachment(actor: User, attachment: Attachment) -> None:
    """Delete a file for good, since that is the way to take back one that shows a secret."""
    if post := attachment.post:
        access.require_authorship(actor, post)
        thread = locked(post.thread)
        if not post.internal:
            _withdraw_title(thread, post)
            record_event(thread, Event.Kind.DETACHED, actor, post=post)
    attachment.delete()


def withdraw_text(thread: Thread, post: Post) -> None:
    """Stop quoting a post as it was, at once and without waiting for the worker."""
    _withdraw_title(thread, post)
    text_withdrawn.send(Post, post=post)


def _withdraw_title(thread: Thread, post: Post) -> None:
    if thread.title_is_provisional and post.author_id == thread.author_id:
        thread.title = title_from(thread.posts.get(number=0).text)


def locked_post(post: Post) -> tuple[Thread, Post]:
    thread = locked(post.thread)
    if fresh := thread.posts_and_notes.filter(pk=post.pk).first():
        return thread, fresh
    raise ConflictError(_("This reply has been moved to another thread."))
