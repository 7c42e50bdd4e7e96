"""Who watches a thread, and who has its failure too."""

from django.db import transaction
from django.utils.translation import gettext as _

from issues import access
from issues.duplicates import master_of
from issues.errors import RefusalError
from issues.models import Subscription, Thread, User


@transaction.atomic
def subscribe(
    user: User, thread: Thread, *, watching: bool | None = None, affected: bool | None = None
) -> Subscription:
    """Set the user's choices for a thread, and for its master. None leaves a choice as it is.

    Whoever has the failure too also watches, unless they say otherwise.
    """
    if affected and user.pk == thread.author_id:
        raise RefusalError(_("You asked this, so you are already counted."), "affected")
    master = master_of(thread, access.visible_to(user))
    in_lock_order = Thread.objects.filter(pk__in=[thread.pk, master.pk]).order_by("pk")
    list(in_lock_order.select_for_update(no_key=True))
    if affected and watching is None:
        watching = True
    if master != thread and (watching or affected is not None):
        is_counted = thread.is_seen_with(master) and user.pk != master.author_id
        _save(user, master, watching or None, affected if is_counted else None)
    return _save(user, thread, watching, affected)


def start_watching(user: User, thread: Thread) -> None:
    """Subscribe the user, unless they have made a choice before."""
    subscription = Subscription(user=user, thread=thread)
    Subscription.objects.bulk_create([subscription], ignore_conflicts=True)


def watch_again(user: User, thread: Thread) -> None:
    """Subscribe the user, whatever they chose before."""
    thread.subscriptions.update_or_create(user=user, defaults={"is_watching": True})


def carry_over(duplicate: Thread, master: Thread) -> None:
    """Have a duplicate's watchers watch its locked master, and count its people as affected there.

    Whoever has stopped watching the master is left alone. The people of a private duplicate are
    not counted, since that would show that it exists.
    """
    watchers: list[Subscription] = []
    affected: list[Subscription] = []
    carried = duplicate.subscriptions.filter(is_watching=True, user__in=access.viewers_of(master))
    for old in carried:
        has_failure = old.is_affected or old.user_id == duplicate.author_id
        if has_failure and duplicate.is_seen_with(master) and old.user_id != master.author_id:
            affected.append(Subscription(user_id=old.user_id, thread=master, is_affected=True))
        else:
            watchers.append(Subscription(user_id=old.user_id, thread=master))
    Subscription.objects.bulk_create(watchers, ignore_conflicts=True, batch_size=1_000)
    Subscription.objects.bulk_create(
        affected,
        update_conflicts=True,
        unique_fields=["thread", "user"],
        update_fields=["is_affected"],
        batch_size=1_000,
    )
    _count_affected(master)


def _save(user: User, thread: Thread, watching: bool | None, affected: bool | None) -> Subscription:
    subscription, _is_new = thread.subscriptions.get_or_create(
        user=user, defaults={"is_watching": False}
    )
    if watching is not None:
        subscription.is_watching = watching
    if affected is not None:
        subscription.is_affected = affected
    subscription.save()
    _count_affected(thread)
    return subscription


def _count_affected(thread: Thread) -> None:
    thread.affected_count = 1 + thread.subscriptions.filter(is_affected=True).count()
    thread.save(update_fields=["affected_count"])
