"""Where a thread is, and whom it is shared with. Each function takes a locked or new thread."""

from collections.abc import Collection
from copy import copy

from django.utils.translation import gettext as _

from issues import access
from issues.actions import notifications, subscriptions
from issues.actions.labels import link_labels
from issues.errors import RefusalError
from issues.locks import lock_space
from issues.models import Event, Notification, Space, Thread, User
from issues.text.intake import storable

MAX_SHARED = 50


def place_in(thread: Thread, space: Space) -> None:
    """Set a thread's space. The caller's transaction keeps that from turning private meanwhile."""
    lock_space(space, shared=True)
    thread.space = Space.objects.get(pk=space.pk)
    thread.in_private_space = thread.space.private


def move(thread: Thread, space: Space, actor: User | None) -> None:
    """Move a thread with its labels. The caller saves it."""
    old = thread.space
    has_asker = is_seen_by(thread.author, thread)
    place_in(thread, space)
    link_labels(thread)
    if has_asker:
        keep_asker(thread)
    assignee = thread.assignee
    if assignee and assignee.is_active and not access.maintains(assignee, space.pk):
        thread.assignee = None
    if actor:
        # The timeline must not name a private space to those outside it.
        is_internal = old.private or thread.in_private_space
        details = {"field": "space", "old": old.name, "new": space.name, "internal": is_internal}
        thread.events.create(kind=Event.Kind.CHANGED, actor=actor, **details)


def keep_asker(thread: Thread) -> None:
    """Share a thread in a private space with an asker who is no member there."""
    asker = thread.author
    if asker.is_active and not is_seen_by(asker, thread):
        thread.shared_with.add(asker)


def is_seen_by(person: User, thread: Thread) -> bool:
    return access.viewers_of(thread).filter(pk=person.pk).exists()


def would_show_more(thread: Thread, space: Space) -> bool:
    """Whether moving a thread would show it, or its notes, to someone who cannot see them now."""
    moved = copy(thread)
    moved.space = space
    moved.in_private_space = space.private
    if moved.is_public and not thread.is_public:
        return True
    if access.viewers_of(moved).exclude(pk__in=access.viewers_of(thread)).exists():
        return True
    new_maintainers = access.maintainers_of(space.pk).exclude(
        pk__in=access.maintainers_of(thread.space_id)
    )
    return new_maintainers.exists() and thread.posts_and_notes.filter(internal=True).exists()


def people_named(names: Collection[str], field: str) -> list[User]:
    if len(names) > MAX_SHARED:
        raise RefusalError(_("Name at most %(limit)d people.") % {"limit": MAX_SHARED}, field)
    wanted = {storable(name).strip().lstrip("@＠") for name in names} - {""}
    people = []
    for name in sorted(wanted):
        person = User.objects.local().filter(username__iexact=name).first()
        if person is None:
            raise RefusalError(
                _("Nobody has the user name %(name)s.") % {"name": name[:150]}, field
            )
        people.append(person)
    return people


def share(actor: User, thread: Thread, add: Collection[str], remove: Collection[str]) -> None:
    """Let named people see a thread and reply to it, or stop that."""
    access.require_may_set(actor, thread, "shared_with", None)
    before = set(thread.shared_with.all())
    after = (before | set(people_named(add, "shared_with"))) - set(
        people_named(remove, "shared_with")
    )
    if len(after) > MAX_SHARED:
        raise RefusalError(
            _("Name at most %(limit)d people.") % {"limit": MAX_SHARED}, "shared_with"
        )
    if after - before and thread.is_public:
        raise RefusalError(_("Everyone can see this thread already."), "shared_with")
    thread.shared_with.set(after)
    for person in after - before:
        subscriptions.start_watching(person, thread)
    notifications.notify(after - before, thread, Notification.Kind.SHARED, actor)
