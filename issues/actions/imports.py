"""Writes made on behalf of another system. They notify nobody, and the importer indexes them."""

from collections.abc import Collection, Sequence

from django.db import connection, transaction
from django.db.models import ManyToOneRel, Q
from django.utils import timezone

from issues import limits
from issues.actions.imported_people import People, username_prefix
from issues.actions.imported_posts import hide_replies, new_post, replies_to_hide, update_posts
from issues.actions.jobs import WORKER_PATIENCE, locked, save_with_job
from issues.actions.labels import add_labels
from issues.actions.placing import move
from issues.actions.status import transition
from issues.actions.timeline import recount, turn_after
from issues.duplicates import duplicates_of
from issues.locks import lock_space
from issues.models import AnalysisJob, Event, Label, Post, Space, Status, Thread, User
from issues.models.spaces import GENERAL_ID
from issues.models.threads import DEMO_SOURCE
from issues.transfer.identity import identity_of, local_number
from issues.transfer.records import Identity, Restriction, ThreadRecord

_STATUS_DECISIONS = (
    Event.Kind.ACCEPTED,
    Event.Kind.SELF_ANSWERED,
    Event.Kind.REOPENED,
    Event.Kind.DUPLICATE,
    Event.Kind.RELEASED,
)


def known_threads(identities: Collection[Identity]) -> dict[Identity, Thread]:
    external_ids = [external_id for _source, external_id in identities]
    imported = Thread.objects.filter(Q(external_id__in=external_ids) & ~Q(external_id=""))
    local = Thread.objects.filter(pk__in=list(filter(None, map(local_number, identities))))
    found = {identity_of(thread): thread for thread in [*imported, *local]}
    return {identity: found[identity] for identity in identities if identity in found}


@transaction.atomic
def add_threads(records: Sequence[ThreadRecord]) -> list[Thread]:
    """Store many new threads in a few statements."""
    people = People(records)
    spaces = _locked_spaces({record.space_id or GENERAL_ID for record in records})
    threads = []
    conversations = []
    for record in records:
        thread, posts = _new_thread(record, people)
        thread.space = spaces[record.space_id or GENERAL_ID]
        thread.in_private_space = thread.space.private
        threads.append(thread)
        conversations.append(posts)
    Thread.objects.bulk_create(threads)
    Post.objects.bulk_create(post for posts in conversations for post in posts)
    # An answer can be named only once it is stored.
    for thread, record, posts in zip(threads, records, conversations, strict=True):
        _take_status(thread, record, posts, decided=())
    settled = [thread for thread in threads if thread.is_settled]
    Thread.objects.bulk_update(settled, ["accepted_post", "answered_in_question"])
    _link_labels(threads)
    Event.objects.bulk_create(Event(thread=thread, kind=Event.Kind.IMPORTED) for thread in threads)
    # Should the importer die before indexing them, the worker does.
    overdue_at = timezone.now() + WORKER_PATIENCE
    AnalysisJob.objects.bulk_create(
        AnalysisJob(thread=thread, revision=1, overdue_at=overdue_at) for thread in threads
    )
    return threads


@transaction.atomic
def update_thread(thread: Thread, record: ThreadRecord) -> Thread:
    """Bring a thread up to date. What people wrote, edited, moved or decided here stays."""
    thread = locked(thread)
    people = People([record])
    decided = _decided_here(thread)
    posts = update_posts(thread, record, people, keep_texts="text" in decided)
    _take_fields(thread, record, people, decided)
    if record.space_id not in (None, thread.space_id) and "space" not in decided:
        move(thread, Space.objects.get(pk=record.space_id or GENERAL_ID), actor=None)
    _take_status(thread, record, posts, decided)
    hidden_ids = {given.external_id for given in record.posts if given.hidden}
    hide_replies(thread, record.withheld | hidden_ids)
    recount(thread)
    save_with_job(thread, announce=False)
    if "labels" not in decided:
        new_labels = [name for name in record.labels if name not in thread.label_names]
        room = max(limits.MAX_LABELS - len(thread.label_names), 0)
        add_labels(thread, new_labels[:room])
    return thread


def would_restrict(thread: Thread, restriction: Restriction) -> bool:
    if _would_become_private(thread, restriction):
        return True
    return bool(replies_to_hide(thread, restriction.hidden_posts))


@transaction.atomic
def restrict(thread: Thread, restriction: Restriction) -> Thread:
    """Withdraw what the source has. What a maintainer published or restored here stays."""
    thread = locked(thread)
    if _would_become_private(thread, restriction):
        thread.private = True
    hide_replies(thread, restriction.hidden_posts)
    recount(thread)
    save_with_job(thread, announce=False)
    return thread


def mark_imported(stamps: Sequence[tuple[Thread, str]]) -> None:
    # bulk_update would take longer to build its statement than this takes to run.
    with connection.cursor() as cursor:
        rows = [(stamp, thread.pk) for thread, stamp in stamps]
        cursor.executemany("UPDATE issues_thread SET source_stamp = %s WHERE id = %s", rows)


@transaction.atomic
def import_duplicate(thread: Thread, master: Thread) -> bool:
    """Give a stored duplicate its master, which may have come later. Return whether it changed."""
    thread = locked(thread)
    if thread.status != Status.DUPLICATE or thread.events.filter(kind=Event.Kind.DUPLICATE):
        return False
    return _take_master(thread, master)


@transaction.atomic
def close_as_duplicate(thread: Thread, master: Thread) -> bool:
    """Close a thread on the word of one of its replies. Return whether it changed."""
    thread = locked(thread)
    if thread.is_unsolved or "status" in _decided_here(thread):
        return False
    # Matching offers the master in a duplicate's place, so its readers must be able to see it.
    if thread.is_open_in_space and not master.is_seen_with(thread):
        return False
    return _take_master(thread, master)


@transaction.atomic
def remove_demo() -> int:
    """Delete the demo threads with their replies, and their people and spaces if now unused."""
    threads = Thread.objects.filter(source=DEMO_SOURCE)
    spaces = list(Space.objects.filter(threads__in=threads, slug__startswith="demo-").distinct())
    _total, by_model = threads.delete()
    User.objects.filter(username__startswith=username_prefix(DEMO_SOURCE), posts=None).delete()
    for space in spaces:
        if not _is_in_use(space):
            space.delete()
    return by_model.get(Thread._meta.label, 0)


def _is_in_use(space: Space) -> bool:
    """Whether anything but labels belongs to it, such as a thread, a token or a known issue."""
    users = [
        relation.field
        for relation in Space._meta.get_fields(include_hidden=True)
        if isinstance(relation, ManyToOneRel) and relation.related_model is not Label
    ]
    return any(field.model._base_manager.filter(**{field.name: space}).exists() for field in users)


def _new_thread(record: ThreadRecord, people: People) -> tuple[Thread, list[Post]]:
    created_at = record.posts[0].created_at or timezone.now()
    thread = Thread(
        source=record.source,
        external_id=record.external_id,
        author=people.named(record.source, record.posts[0].author),
        status=record.status,
        label_names=record.labels,
        revision=1,
        created_at=created_at,
        updated_at=created_at,
    )
    _take_fields(thread, record, people, decided=())
    posts = [new_post(thread, given, number, people) for number, given in enumerate(record.posts)]
    replies = [post for post in posts[1:] if not (post.hidden or post.internal)]
    thread.reply_count = len(replies)
    thread.turn = turn_after(replies, thread)
    return thread, posts


def _locked_spaces(ids: set[int]) -> dict[int, Space]:
    for pk in sorted(ids):
        lock_space(Space(pk=pk), shared=True)
    return Space.objects.in_bulk(ids)


def _link_labels(threads: Sequence[Thread]) -> None:
    wanted = sorted({(thread.space_id, name) for thread in threads for name in thread.label_names})
    new = [Label(space_id=space_id, name=name) for space_id, name in wanted]
    Label.objects.bulk_create(new, ignore_conflicts=True)
    stored = Label.objects.filter(name__in={name for _space_id, name in wanted})
    labels = {(label.space_id, label.name): label for label in stored}
    through = Thread.labels.through
    through.objects.bulk_create(
        through(thread=thread, label=labels[thread.space_id, name])
        for thread in threads
        for name in thread.label_names
    )


def _decided_here(thread: Thread) -> set[str]:
    """Return the fields that people changed on this site, and the kinds of their other events."""
    # Restoring one reply says nothing of whether the thread may be seen.
    events = thread.events.exclude(kind=Event.Kind.RESTORED, post__isnull=False)
    decided = set()
    for kind, field in events.values_list("kind", "field"):
        decided.add("status" if kind in _STATUS_DECISIONS else field or kind)
    if not thread.external_id or Event.Kind.PURGED in decided:
        decided |= {"title", "text", "labels", "fixed_in"}
    if not thread.external_id:
        decided |= {"status", "assignee", "priority", "private", "space", Event.Kind.RESTORED}
    return decided


def _would_become_private(thread: Thread, restriction: Restriction) -> bool:
    return restriction.private and not thread.private and "private" not in _decided_here(thread)


def _take_fields(
    thread: Thread, record: ThreadRecord, people: People, decided: Collection[str]
) -> None:
    given = {
        "title": record.title,
        "priority": record.priority,
        "fixed_in": record.fixed_in,
        "private": thread.private or record.private,
        "assignee": people.named(record.source, record.assignee) if record.assignee else None,
    }
    for field in given.keys() - set(decided):
        setattr(thread, field, given[field])
    if "title" not in decided:
        thread.title_is_provisional = record.title_is_provisional
    if record.hidden and Event.Kind.RESTORED not in decided:
        thread.hidden = True
    if "status" not in decided and Event.Kind.NO_FIX not in decided:
        thread.fixed_at_source = record.status == Status.RESOLVED and record.fixed
    thread.source_url = record.url


def _take_status(
    thread: Thread, record: ThreadRecord, posts: Sequence[Post | None], decided: Collection[str]
) -> None:
    if "status" in decided:
        return
    answer = None
    if record.status == Status.RESOLVED:
        answer = _accepted_reply(record, posts)
        if answer is None and record.answered_in_question and Event.Kind.NO_FIX not in decided:
            answer = posts[0]
    master = thread.duplicate_of if record.duplicate_of else None
    transition(thread, record.status, None, answer=answer, master=master)


def _accepted_reply(record: ThreadRecord, posts: Sequence[Post | None]) -> Post | None:
    for post, given in zip(posts, record.posts, strict=True):
        if post and given.accepted and not (post.hidden or post.internal or post.ruled_out):
            return post
    return None


def _take_master(thread: Thread, master: Thread) -> bool:
    # Duplicates in a circle would match nothing.
    is_circle = master == thread or master in duplicates_of(thread, Thread.objects.all())
    if is_circle or thread.duplicate_of_id == master.pk:
        return False
    transition(thread, Status.DUPLICATE, None, master=master)
    thread.save(update_fields=["status", "duplicate_of", "accepted_post", "answered_in_question"])
    return True
