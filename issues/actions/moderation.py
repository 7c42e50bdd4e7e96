"""Hiding, which can be undone, and an admin's purging and deleting, which cannot."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple, cast

from django.db import transaction
from django.db.models import F, Q, QuerySet, TextField, Value
from django.db.models.functions import Replace
from django.dispatch import Signal
from django.utils.translation import gettext as _

from issues import access, limits
from issues.actions.jobs import locked
from issues.actions.labels import set_labels
from issues.actions.posts import locked_post, withdraw_text
from issues.actions.status import transition
from issues.actions.timeline import record_event
from issues.attachments.storing import rewrite_if_holding
from issues.errors import ConflictError, RefusalError
from issues.models import (
    Attachment,
    Delivery,
    Event,
    IdempotencyRecord,
    Label,
    Notification,
    Post,
    PostRevision,
    Space,
    Status,
    Thread,
    User,
)
from issues.text.intake import storable

PURGED = "<purged>"
_SECRET_LENGTHS = range(6, 10_000)

# Sent inside the transaction, with `secret` and `threads`, so that copies made elsewhere go too.
# A receiver returns `Purged`.
secret_purged = Signal()


class Purged(NamedTuple):
    was_found: bool
    thread_ids: set[int]  # Of the threads that the copies belong to, where they belong to one.


@transaction.atomic
def set_thread_hidden(actor: User, thread: Thread, hidden: bool, reason: str = "") -> Thread:
    thread = locked(thread)
    access.require_maintainer(actor, thread.space_id)
    if thread.hidden != hidden:
        thread.hidden = hidden
        record_event(thread, _kind(hidden), actor, reason=limits.clean_reason(reason))
    return thread


@transaction.atomic
def set_post_hidden(actor: User, post: Post, hidden: bool, reason: str = "") -> Post:
    thread, post = locked_post(post)
    access.require_maintainer(actor, thread.space_id)
    if post.internal:
        raise ConflictError(_("Only maintainers see an internal note already."))
    if post.is_question or post.pk == thread.accepted_post_id:
        raise ConflictError(
            _(
                "To hide the question, hide the thread. "
                "To hide the accepted answer, reopen it first."
            )
        )
    if post.hidden != hidden:
        post.hidden = hidden
        post.save(update_fields=["hidden"])
        withdraw_text(thread, post)
        record_event(thread, _kind(hidden), actor, post=post, reason=limits.clean_reason(reason))
    return post


@transaction.atomic
def delete_thread(admin: User, thread: Thread) -> None:
    """Delete a thread, and reopen its duplicates, which would otherwise lead nowhere."""
    access.require_admin(admin)
    for found in _locked(Q(pk=thread.pk) | Q(duplicate_of=thread)):
        if found != thread:
            transition(found, Status.OPEN, admin)
            record_event(found, Event.Kind.REOPENED, admin)
    thread.delete()


@transaction.atomic
def purge_secret(admin: User, thread: Thread, secret: str) -> list[Thread]:
    """Replace a text in every thread that holds it, and in their text files and this thread's."""
    access.require_admin(admin)
    secret = storable(secret).strip()
    if len(secret) not in _SECRET_LENGTHS or "\n" in secret or secret in PURGED:
        raise RefusalError(
            _("Give the secret itself: one line, of at least 6 characters."), "secret"
        )
    holders = {
        *replace_in(Thread.objects.all(), ["title", "fixed_in"], secret, "pk"),
        *replace_in(Post.objects.all(), ["text"], secret, "thread"),
        *replace_in(
            PostRevision.objects.filter(post__internal=False), ["text"], secret, "post__thread"
        ),
        *replace_in(Event.objects.all(), ["reason", "old", "new"], secret, "thread"),
        *replace_in(
            Notification.objects.exclude(kind=Notification.Kind.STATUS),
            ["detail"],
            secret,
            "thread",
        ),
    }
    labels = Label.objects.filter(name__contains=secret.lower())
    holders |= set(Thread.objects.filter(labels__in=labels).values_list("pk", flat=True))
    in_notes = replace_in(Post.with_notes.all(), ["text"], secret, "thread")
    in_notes |= replace_in(PostRevision.objects.all(), ["text"], secret, "post__thread")
    files = Attachment.objects.filter(post__thread__in={thread.pk, *holders, *in_notes})
    for file in files.select_related("post"):
        if file.post and _purge_file(file, secret):
            (in_notes if file.post.internal else holders).add(file.post.thread_id)
    threads = list(_locked(Q(pk__in=holders)))
    for holder in threads:
        set_labels(holder, [name for name in holder.label_names if secret.lower() not in name])
        record_event(holder, Event.Kind.PURGED, admin)
    labels.delete()
    replace_in(Delivery.objects.all(), ["text"], secret)
    replace_in(
        IdempotencyRecord.objects.all(), ["body"], json.dumps(secret, ensure_ascii=False)[1:-1]
    )
    in_spaces = replace_in(Space.objects.all(), ["name", "description", "template"], secret)
    in_spaces |= replace_in(Label.objects.all(), ["description"], secret)
    answers = secret_purged.send(Thread, secret=secret, threads=threads)
    elsewhere = [cast(Purged, answer) for _receiver, answer in answers]
    if not (holders or in_notes or in_spaces or any(one.was_found for one in elsewhere)):
        raise RefusalError(
            _("This text is in no post, and in no text file of this thread."), "secret"
        )
    others = in_notes.union(*(one.thread_ids for one in elsewhere)) - holders
    return [*threads, *Thread.objects.filter(pk__in=others)]


def replace_in(
    rows: QuerySet[Any], fields: Iterable[str], secret: str, owner: str = "pk"
) -> set[int]:
    """Purge some text columns, and give the `owner` of each row that changed."""
    owners: set[int] = set()
    for field in fields:
        purged = Replace(F(field), Value(secret), Value(PURGED), output_field=TextField())
        # SQLite's LIKE ignores case, and REPLACE does not.
        holding = rows.filter(**{f"{field}__contains": secret}).exclude(**{field: purged})
        owners.update(holding.values_list(owner, flat=True))
        holding.update(**{field: purged})
    return owners


def _purge_file(attachment: Attachment, secret: str) -> bool:
    return rewrite_if_holding(attachment, [secret], lambda text: text.replace(secret, PURGED))


def _locked(condition: Q) -> QuerySet[Thread]:
    return Thread.objects.select_for_update(no_key=True).filter(condition).order_by("pk")


def _kind(hidden: bool) -> Event.Kind:
    return Event.Kind.HIDDEN if hidden else Event.Kind.RESTORED
