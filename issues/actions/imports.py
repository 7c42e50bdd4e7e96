"""Writes made on behalf of another system. They announce nothing: the importer indexes what it stores."""

import hashlib

from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from issues.actions.changes import save_with_change
from issues.actions.threads import add_labels, next_number
from issues.models import Event, Post, Status, Thread, User
from issues.models.threads import DEMO_SOURCE
from issues.transfer.records import ThreadRecord

_UNKNOWN_AUTHOR = "unknown"


@transaction.atomic
def import_thread(record: ThreadRecord) -> tuple[Thread, bool]:
    """Add a thread, or update it and keep its local posts and decisions. Also tells whether it is new."""
    question = record.posts[0]
    thread, is_new = Thread.objects.select_for_update(no_key=True).get_or_create(
        source=record.source,
        external_id=record.external_id,
        defaults={
            "author": lambda: _imported_user(record.source, question.author),
            "created_at": question.created_at or timezone.now(),
        },
    )
    posts = _store_posts(thread, record)
    if is_new:
        thread.events.create(kind=Event.Kind.IMPORTED)
        thread.updated_at = thread.created_at
    if is_new or not _decided_here(thread):
        thread.status = record.status
        answers = (post for post, given in zip(posts, record.posts, strict=True) if given.accepted)
        thread.accepted_post = next(answers, None) if record.status == Status.RESOLVED else None
    thread.title, thread.fixed_in = record.title, record.fixed_in
    thread.private |= record.private
    thread.assignee = _imported_user(record.source, record.assignee) if record.assignee else None
    thread.updated_at = max(thread.updated_at, *(post.created_at for post in posts))
    save_with_change(thread, announce=False)
    add_labels(thread, record.labels)
    return thread, is_new


def import_duplicate(thread: Thread, master_external_id: str) -> bool:
    """Point a thread at its master, which may come later in a file. False if there is no such master."""
    master = Thread.objects.filter(source=thread.source, external_id=master_external_id).exclude(pk=thread.pk).first()
    if master and not _decided_here(thread):
        Thread.objects.filter(pk=thread.pk).update(duplicate_of=master)
    return master is not None


@transaction.atomic
def remove_demo() -> int:
    """Delete the demo threads with all their replies, and the made-up people who wrote them."""
    _total, by_model = Thread.objects.filter(source=DEMO_SOURCE).delete()
    User.objects.filter(username__startswith=_username_prefix(DEMO_SOURCE)).delete()
    return by_model.get(Thread._meta.label, 0)


def _store_posts(thread: Thread, record: ThreadRecord) -> list[Post]:
    known = list(thread.posts.all())
    replies = {post.external_id: post for post in known[1:]}
    stored = []
    for position, given in enumerate(record.posts):
        post = replies.get(given.external_id) if position else next(iter(known), None)
        if post is None:
            thread.reply_count += position > 0
            post = thread.posts.create(
                number=next_number(thread) if position else 0,
                external_id=given.external_id,
                author=_imported_user(record.source, given.author) if position else thread.author,
                text=given.text,
                created_at=given.created_at or thread.created_at,
            )
            thread.pass_turn(post.author_id)
        elif post.text != given.text and not post.edited_at:
            post.text = given.text
            post.save(update_fields=["text"])
        stored.append(post)
    return stored


def _decided_here(thread: Thread) -> bool:
    decisions = (Event.Kind.ACCEPTED, Event.Kind.REOPENED, Event.Kind.DUPLICATE, Event.Kind.RELEASED)
    return thread.events.filter(Q(kind__in=decisions) | Q(field="status")).exists()


def _imported_user(source: str, name: str) -> User:
    name = name or _UNKNOWN_AUTHOR
    defaults = {"imported_name": name, "is_active": False, "password": UNUSABLE_PASSWORD_PREFIX}
    return User.objects.get_or_create(username=_username_prefix(source) + _short_hash(name), defaults=defaults)[0]


def _username_prefix(source: str) -> str:
    """Local user names cannot hold a colon, so these never meet one."""
    return f"imported:{_short_hash(source)}:"


def _short_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:24]
