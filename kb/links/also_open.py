"""Unsolved threads with the same failure."""

from collections.abc import Sequence

from django.db.models import F, Q

from issues.duplicates import master_ids
from issues.models import Status
from issues.models.threads import UNSOLVED, ThreadQuerySet
from kb.links.matches import MAX_SHOWN
from kb.matching.agreement import failure_keys
from kb.matching.profile import CauseLike
from kb.models import Cause, FailureKey, Member

_MAX_EXAMINED = 50
# True of an unsolved thread, and of a duplicate whose chain may end in one.
MAY_BE_UNSOLVED = Q(status__in=UNSOLVED) | Q(duplicate_of__status__in=[*UNSOLVED, Status.DUPLICATE])


def also_open_ids(
    causes: Sequence[CauseLike], among: ThreadQuerySet, own: Member | None = None
) -> list[int]:
    """Return the newest few. A duplicate gives way to its master.

    `own` is the place of the thread that the causes are from, which a maintainer may have chosen.
    """
    if not (own or failure_keys(causes)):
        return []
    signatures = [key for key in failure_keys(causes) if not (own and key == own.signature)]
    keys = FailureKey.objects.filter(signature__in=signatures)
    in_failure = Q(failure__in=keys.values("failure")) | Q(failure=own.failure_id if own else None)
    # A thread belongs to one failure, but may show others too.
    further = Cause.objects.same_failure_as(causes).exclude(
        thread__member__signature=F("signature")
    )
    is_open = among.filter(MAY_BE_UNSOLVED).as_filter("thread")
    masters: dict[int, int | None] = {}
    for rows in (Member.objects.filter(in_failure), further):
        # Walked from the newest back, which stops early however common the failure is.
        newest = rows.filter(is_open).order_by("-thread")
        masters.update(newest.values_list("thread", "thread__duplicate_of")[:_MAX_EXAMINED])
    ids = {pk for pk, master in masters.items() if master is None}
    duplicate_ids = masters.keys() - ids
    ids |= set(master_ids(duplicate_ids, among.filter(MAY_BE_UNSOLVED)).values())
    return sorted(ids, reverse=True)[:MAX_SHOWN]
