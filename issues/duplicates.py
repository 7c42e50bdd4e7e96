"""Follow chains of duplicates. A master may itself be closed as a duplicate later."""

from collections.abc import Iterable

from issues.models import Thread
from issues.models.threads import ThreadQuerySet


def master_of(thread: Thread, among: ThreadQuerySet) -> Thread:
    """Return the last thread of a chain that is in `among`. That may be the thread itself."""
    passed = {thread.pk}
    while thread.duplicate_of_id and thread.duplicate_of_id not in passed:
        master = among.filter(pk=thread.duplicate_of_id).first()
        if master is None:
            break
        thread = master
        passed.add(master.pk)
    return thread


def master_ids(ids: Iterable[int], among: ThreadQuerySet) -> dict[int, int]:
    """Map each id to the end of its chain, leaving out those whose chain leaves `among`."""
    masters = {}
    chains = {pk: [pk] for pk in ids}
    while chains:
        last_ids = {chain[-1] for chain in chains.values()}
        next_ids = dict(among.filter(pk__in=last_ids).values_list("pk", "duplicate_of"))
        unfinished = {}
        for start, chain in chains.items():
            if chain[-1] not in next_ids:
                continue
            next_id = next_ids[chain[-1]]
            if next_id is None:
                masters[start] = chain[-1]
            elif next_id not in chain:
                unfinished[start] = [*chain, next_id]
        chains = unfinished
    return masters


def duplicates_of(master: Thread, among: ThreadQuerySet) -> list[Thread]:
    """Return a thread's duplicates in `among`, and theirs in turn, oldest first."""
    found: dict[int, Thread] = {}
    last_ids = [master.pk]
    while Thread.objects.filter(duplicate_of__in=last_ids).exists():
        level = among.filter(duplicate_of__in=last_ids).exclude(pk=master.pk).in_bulk()
        found |= level
        last_ids = list(level)
    return [found[pk] for pk in sorted(found)]
