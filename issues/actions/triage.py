"""Sorting threads: their fields, duplicates and releases."""

from collections.abc import Collection, Iterable
from typing import Any, TypedDict, Unpack

from django.db import transaction
from django.utils.translation import gettext as _

from issues import access, limits
from issues.actions import notifications, subscriptions
from issues.actions.drafts import Draft
from issues.actions.jobs import locked
from issues.actions.labels import require_known_labels, set_labels
from issues.actions.placing import move, share
from issues.actions.status import require_retest_as_seen, require_status_as_seen, transition
from issues.actions.threads import add_note, reply
from issues.actions.timeline import record_event, touch
from issues.duplicates import master_of
from issues.errors import RefusalError
from issues.models import Event, Notification, Post, Space, Status, Thread, User
from issues.models.threads import IDENTIFIER_LENGTH, UNSOLVED
from issues.text.masks import Masker, secret_ids

MAX_AT_ONCE = 200
_MAX_NAME_LENGTH = 500


class Changes(TypedDict, total=False):
    title: str
    status: str
    priority: str
    assignee: str | None  # A maintainer's user name.
    fixed_in: str
    private: bool
    labels: Iterable[str]
    add_labels: Iterable[str]
    remove_labels: Iterable[str]
    duplicate_of: int
    space: str  # A slug.
    share_with: Collection[str]  # User names.
    stop_sharing_with: Collection[str]


@transaction.atomic
def update_thread(
    actor: User,
    thread: Thread,
    *,
    reason: str = "",
    seen_statuses: Collection[str] = (),
    **changes: Unpack[Changes],
) -> Thread:
    """Change a thread's fields, with a line in the timeline for each that really changes.

    A page gives `seen_statuses`. If the thread has since left them, its status is not changed.
    """
    access.require_can_manage(actor, thread)
    reason = limits.clean_reason(reason)
    master = None
    if "duplicate_of" in changes:
        master = _locked_master(actor, thread, changes["duplicate_of"])
    thread = locked(thread)
    values = _checked(actor, thread, changes)
    wanted = {field: new for field, new in values.items() if new != getattr(thread, field)}
    has_new_master = master is not None and master.pk != thread.duplicate_of_id
    if "status" in wanted or has_new_master:
        require_status_as_seen(thread, seen_statuses)
    for field, new in wanted.items():
        access.require_may_set(actor, thread, field, new)
    for field, new in wanted.items():
        _set(actor, thread, field, new)
    if thread.is_public and wanted.keys() & {"private", "space"}:
        thread.shared_with.clear()  # No page shows them now, and a later move would revive them.
    if changes.get("share_with") or changes.get("stop_sharing_with"):
        share(actor, thread, changes.get("share_with", ()), changes.get("stop_sharing_with", ()))
    if master and has_new_master:
        transition(thread, Status.DUPLICATE, actor, master=master)
        record_event(thread, Event.Kind.DUPLICATE, actor, other=master, reason=reason)
        subscriptions.carry_over(thread, master)
    elif wanted:
        thread.events.filter(pk=thread.events.latest("pk").pk).update(reason=reason)
        touch(thread)
    return thread


@transaction.atomic
def update_threads(actor: User, ids: Collection[int], **changes: Any) -> list[Thread]:
    """Make the same changes to all of the threads, or to none."""
    access.require_any_maintainer(actor)
    if not 1 <= len(ids) <= MAX_AT_ONCE:
        message = _("Choose from 1 to %(limit)d threads.") % {"limit": MAX_AT_ONCE}
        raise RefusalError(message, "threads")
    threads = list(access.visible_to(actor).filter(pk__in=ids).order_by("pk"))
    if len(threads) < len(set(ids)):
        raise RefusalError(_("There is no such thread, or it is private."), "threads")
    for thread in threads:
        access.require_maintainer(actor, thread.space_id)
    # Closing a whole group as duplicates of one member leaves that member as it is.
    others = [thread for thread in threads if thread.pk != changes.get("duplicate_of")]
    return [update_thread(actor, thread, **changes) for thread in others]


@transaction.atomic
def reply_and_update(
    draft: Draft,
    thread: Thread,
    seen_statuses: Collection[str],
    *,
    internal: bool,
    **changes: Unpack[Changes],
) -> Post:
    """Reply, then change the thread's fields. If either is refused, neither is done."""
    if changes:
        require_status_as_seen(locked(thread), seen_statuses)
    post = add_note(draft, thread) if internal else reply(draft, thread)
    if changes:
        update_thread(draft.author, thread, **changes)
    return post


@transaction.atomic
def release(actor: User, version: str, space: str | None = None) -> list[Thread]:
    """Ask everyone who waits for a version to try it. Their threads then wait for the asker."""
    access.require_any_maintainer(actor)
    version = limits.clean_line(version, "version", IDENTIFIER_LENGTH)
    waiting = access.maintained_by(actor).filter(
        status=Status.FIX_PENDING, fixed_in__iexact=version
    )
    if named := access.named_space(actor, space):
        access.require_maintainer(actor, named.pk)
        waiting = waiting.filter(space=named)
    threads = list(waiting.exclude(fixed_in="").select_for_update(no_key=True).order_by("pk"))
    if not threads:
        raise RefusalError(_("No thread is waiting for this version."), "version")
    if len({thread.space_id for thread in threads}) > 1:
        raise RefusalError(_("Several spaces wait for this version. Say which one."), "space")
    for thread in threads:
        transition(thread, Status.NEEDS_INFO, actor, notify=False)
        record_event(thread, Event.Kind.RELEASED, actor, new=thread.fixed_in)
        notifications.notify_watchers(
            thread, Notification.Kind.RETEST, actor, detail=thread.fixed_in
        )
    return threads


@transaction.atomic
def confirm_release(actor: User, thread: Thread, seen_version: str) -> Thread:
    """Resolve a thread whose fix was released, on the word that it works."""
    access.require_can_manage(actor, thread)
    require_retest_as_seen(locked(thread), seen_version)
    return update_thread(actor, thread, status=Status.RESOLVED, seen_statuses=UNSOLVED)


def _checked(actor: User, thread: Thread, changes: Changes) -> dict[str, Any]:
    """Return the new values by model field. The status is first, as it may clear `fixed_in`."""
    values: dict[str, Any] = {}
    if "status" in changes and "duplicate_of" not in changes:
        if changes["status"] == Status.DUPLICATE and thread.status != Status.DUPLICATE:
            raise RefusalError(_("Say which thread this one duplicates."), "duplicate_of")
        values["status"] = changes["status"]
    values["label_names"] = _labels(thread, changes)
    if "title" in changes and changes["title"] != thread.title:
        values["title"] = _title(thread, changes["title"])
    if "fixed_in" in changes:
        values["fixed_in"] = limits.clean_line(changes["fixed_in"], "fixed_in", IDENTIFIER_LENGTH)
    if "priority" in changes:
        values["priority"] = changes["priority"]
    if "private" in changes:
        values["private"] = changes["private"]
    if "space" in changes:
        values["space"] = access.space_to_post_in(actor, changes["space"])
    if "assignee" in changes:
        space = values.get("space", thread.space)
        values["assignee"] = _assignee(thread, changes["assignee"], space)
    return values


def _set(actor: User, thread: Thread, field: str, value: Any) -> None:
    old = getattr(thread, field)
    if field == "space":
        move(thread, value, actor)
        return
    if field == "status":
        transition(thread, value, actor)
    elif field == "label_names":
        require_known_labels(actor, thread.space, set(value).difference(old))
        set_labels(thread, value)
    else:
        setattr(thread, field, value)
    if field == "title":
        thread.title_is_provisional = False
    if field == "assignee" and value:
        subscriptions.watch_again(value, thread)
        notifications.notify([value], thread, Notification.Kind.ASSIGNED, actor)
    name = "labels" if field == "label_names" else field
    thread.events.create(
        kind=Event.Kind.CHANGED, actor=actor, field=name, old=_text(old), new=_text(value)
    )


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return ", ".join(value) if isinstance(value, list) else str(value or "")


def _labels(thread: Thread, changes: Changes) -> list[str]:
    kept = limits.clean_labels(changes.get("labels", thread.label_names))
    with_added = limits.clean_labels({*kept, *changes.get("add_labels", ())})
    removed = limits.clean_labels(changes.get("remove_labels", ()))
    return [name for name in with_added if name not in removed]


def _title(thread: Thread, typed: str) -> str:
    if title := limits.clean_title(typed, Masker(keep=secret_ids(thread.title))):
        return title
    raise RefusalError(_("This may not be empty."), "title")


def _assignee(thread: Thread, name: str | None, space: Space) -> User | None:
    if not name:
        return None
    if thread.assignee and name == thread.assignee.name:
        return thread.assignee
    name = limits.within_characters(name, "assignee", _MAX_NAME_LENGTH)
    if person := access.maintainers_of(space.pk).filter(username__iexact=name).first():
        return person
    message = _("Only a maintainer can be assigned a thread, and none has this name.")
    raise RefusalError(message, "assignee")


def _locked_master(actor: User, thread: Thread, master_id: int) -> Thread:
    """Return the end of the named thread's chain, with both it and `thread` locked.

    They are locked in one order, so that two threads cannot become duplicates of each other.
    """
    visible = access.visible_to(actor)
    named = visible.filter(pk=master_id).first()
    if named is None:
        raise RefusalError(_("There is no such thread, or it is private."), "duplicate_of")
    master_id = master_of(named, visible).pk
    pair = Thread.objects.filter(pk__in=[thread.pk, master_id]).order_by("pk")
    master = next(found for found in pair.select_for_update(no_key=True) if found.pk == master_id)
    if master == thread or master.status == Status.DUPLICATE:
        message = _("Choose another thread, and one that is not itself a duplicate.")
        raise RefusalError(message, "duplicate_of")
    return master
