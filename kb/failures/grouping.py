"""The worker's step: put each thread in the failure of its cause."""

from collections.abc import Collection, Mapping, Sequence

from django.db import transaction
from django.db.models import Count, Q

from issues import access
from issues.duplicates import master_ids
from issues.locks import lock_until_commit
from issues.models import Thread
from issues.models.threads import ThreadQuerySet
from kb.analyzer import analyzer
from kb.matching.agreement import best_agreement
from kb.matching.profile import CauseLike
from kb.models import Cause, FailureGroup, FailureKey, Member

# Whatever adds to failures shares this lock. Merging and splitting hold it alone.
GROUPS_LOCK = 0x67726F75


def outdated_causes(threads: Sequence[Thread]) -> dict[int, Cause | None]:
    """Return, by thread id, the causes by which another analyser grouped some of the threads."""
    others = Member.objects.filter(thread__in=threads, thread__diagnosis__isnull=False).exclude(
        thread__diagnosis__analyzer_version=analyzer().version
    )
    ids = list(others.values_list("thread", flat=True))
    causes = _grouping_causes(ids)
    return {pk: causes.get(pk) for pk in ids}


@transaction.atomic
def regroup(threads: Sequence[Thread], outdated: Mapping[int, Cause | None] | None = None) -> None:
    """Group threads by their stored causes, and with them their duplicates and masters."""
    outdated = outdated or {}
    lock_until_commit(GROUPS_LOCK, shared=True)
    read_ids = {thread.pk for thread in threads}
    causes = _grouping_causes(read_ids)
    for pk, old in outdated.items():
        if old and pk in causes:
            _hand_on_key(old, causes[pk])
    failures_for(list(causes.values()))
    family = Thread.objects.filter(pk__in=_family_of(read_ids)).order_by("pk")
    before = Member.objects.select_related("failure", "thread").filter(thread__in=family).in_bulk()
    signatures = {pk: member.signature for pk, member in before.items()}
    signatures |= {pk: causes[pk].signature if pk in causes else "" for pk in read_ids}
    keys = FailureKey.objects.filter(signature__in=set(signatures.values()))
    by_signature = dict(keys.values_list("signature", "failure"))
    after = {}
    for pk, signature in signatures.items():
        by_cause = Member(thread_id=pk, signature=signature)
        if signature in by_signature:
            by_cause.failure_id = by_signature[signature]
        after[pk] = _with_decision(by_cause, before.get(pk), is_new_analyser=pk in outdated)
    _join_duplicates(family, after)
    _save(before, after)
    _follow_emptied(
        {before[pk].failure_id: after[pk].failure_id for pk in outdated if pk in before}
    )


def failures_for(causes: Sequence[CauseLike]) -> dict[str, int]:
    """Return the id of each signature's failure, which is made if it is the first of its kind."""
    signatures = {cause.signature for cause in causes}
    keys = FailureKey.objects.filter(signature__in=signatures)
    known = dict(keys.values_list("signature", "failure"))
    if missing := sorted(signatures - known.keys()):
        made = FailureGroup.objects.bulk_create(FailureGroup() for _signature in missing)
        # Another worker may be making the same ones. A failure left without a key is never shown.
        FailureKey.objects.bulk_create(
            [FailureKey(one, failure.pk) for one, failure in zip(missing, made, strict=True)],
            ignore_conflicts=True,
        )
        known = dict(keys.values_list("signature", "failure"))
    symptoms = [known[cause.signature] for cause in causes if cause.is_symptom]
    unmarked = FailureGroup.objects.filter(pk__in=symptoms, is_symptom=False, is_curated=False)
    unmarked.update(is_symptom=True)
    return known


def with_duplicates(thread_ids: set[int]) -> set[int]:
    found = set(thread_ids)
    level = thread_ids
    while level:
        duplicates = Thread.objects.filter(duplicate_of__in=level)
        level = set(duplicates.values_list("pk", flat=True)) - found
        found |= level
    return found


def _grouping_causes(thread_ids: Collection[int]) -> dict[int, Cause]:
    causes = Cause.objects.grouping().filter(thread__in=thread_ids).defer("context")
    return {cause.thread_id: cause for cause in causes}


def _family_of(thread_ids: set[int]) -> set[int]:
    """Return the threads, and those whose failure may follow from theirs."""
    masters = master_ids(thread_ids, Thread.objects.all())
    # One of these may have been the master of a thread that is now reopened.
    failures = Member.objects.filter(thread__in=thread_ids).values("failure")
    without_cause = Member.objects.filter(
        failure__in=failures, signature="", is_placed=False, thread__duplicate_of=None
    )
    others = {*masters.values(), *without_cause.values_list("thread", flat=True)}
    return with_duplicates(thread_ids | others)


def _with_decision(by_cause: Member, old: Member | None, *, is_new_analyser: bool) -> Member:
    """Keep what was decided of a thread. An edit or a correction that changes its cause ends it."""
    if old is None:
        return by_cause
    is_kept = old.is_placed and (is_new_analyser or old.signature in (None, by_cause.signature))
    is_there_by_cause = bool(old.signature) and not old.thread.duplicate_of_id
    would_leave = is_there_by_cause and old.failure_id != by_cause.failure_id
    if is_kept or (is_new_analyser and old.failure.is_curated and would_leave):
        by_cause.failure_id = old.failure_id
        by_cause.is_placed = True
    return by_cause


def _hand_on_key(old: Cause, new: Cause) -> None:
    """Have a new analyser's signature for an old cause lead to the same failure.

    Only one signature inherits, since the new analyser may have told two failures apart.
    """
    key = FailureKey.objects.filter(signature=old.signature, has_successor=False).first()
    if key is None or FailureKey.objects.filter(signature=new.signature).exists():
        return
    pair = best_agreement([old], [new])
    is_reworded = pair is not None and (pair.is_similar or pair.is_wrapper)
    has_others = key.failure.members.filter(signature=old.signature).exclude(pk=old.thread_id)
    if is_reworded or not has_others.exists():
        FailureKey.objects.get_or_create(signature=new.signature, defaults={"failure": key.failure})
        FailureKey.objects.filter(pk=key.pk).update(has_successor=True)


def _join_duplicates(family: ThreadQuerySet, members: dict[int, Member]) -> None:
    """Put duplicates in their master's failure. A master with none takes its first duplicate's.

    A thread lends its failure only where all can see it, so nothing restricted moves the rest.
    """
    threads = family.in_bulk()
    pairs = _with_masters([one for one in threads.values() if one.duplicate_of_id])

    def member(pk: int) -> Member:
        return members.setdefault(pk, Member(thread_id=pk, signature=""))

    for duplicate, master_id in pairs:
        is_seen_there = master_id in threads and duplicate.is_seen_with(threads[master_id])
        if is_seen_there and not member(master_id).failure_id:
            member(master_id).failure_id = member(duplicate.pk).failure_id
    for duplicate, master_id in pairs:
        failure_id = member(master_id).failure_id
        if failure_id and failure_id != member(duplicate.pk).failure_id:
            member(duplicate.pk).failure_id = failure_id
            member(duplicate.pk).is_placed = False


def _with_masters(duplicates: Sequence[Thread]) -> list[tuple[Thread, int]]:
    """Pair each duplicate with the id of its last master that all its space's readers see."""
    ends: dict[tuple[int, int], int] = {}
    for space_id in {one.space_id for one in duplicates}:
        named = {one.duplicate_of_id or 0 for one in duplicates if one.space_id == space_id}
        found = master_ids(named, access.visible_to(access.Anyone(space_id)))
        ends |= {(space_id, pk): end for pk, end in found.items()}
    pairs = [(one, ends.get((one.space_id, one.duplicate_of_id or 0))) for one in duplicates]
    return [(one, end) for one, end in pairs if end]


def _save(before: Mapping[int, Member], after: Mapping[int, Member]) -> None:
    def place(member: Member | None) -> object:
        return member and (member.failure_id, member.signature, member.is_placed)

    gone = [pk for pk in before if not after[pk].failure_id]
    Member.objects.filter(thread__in=gone).delete()
    changed = [after[pk] for pk in sorted(after) if place(after[pk]) != place(before.get(pk))]
    Member.objects.bulk_create(
        [member for member in changed if member.failure_id],
        update_conflicts=True,
        unique_fields=["thread"],
        update_fields=["failure", "signature", "is_placed"],
    )


def _follow_emptied(moves: Mapping[int, int | None]) -> None:
    """Have a failure that a new analyser has emptied lead to where its threads went."""
    moved = {old: new for old, new in moves.items() if new and new != old}
    emptied = FailureGroup.objects.filter(pk__in=moved).alias(size=Count("members")).filter(size=0)
    for failure in emptied:
        redirect(failure, moved[failure.pk])


def redirect(failure: FailureGroup, target_id: int) -> None:
    """Have a failure's id, and whatever would join it, lead to another."""
    failure.keys.update(failure=target_id)
    FailureGroup.objects.filter(Q(pk=failure.pk) | Q(merged_into=failure)).update(
        merged_into=target_id
    )
