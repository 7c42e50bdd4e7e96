"""What maintainers decide of failures. None of it changes a thread."""

from collections.abc import Collection

from django.db import transaction
from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.http import Http404
from django.utils.translation import gettext as _

from issues import access, limits
from issues.errors import ConflictError, RefusalError
from issues.locks import lock_until_commit
from issues.models import User
from kb.access import require_can_curate, visible_failure, visible_members
from kb.failures.grouping import GROUPS_LOCK, redirect, with_duplicates
from kb.models import Cause, FailureGroup, Member, Occurrence


@transaction.atomic
def describe_failure(
    actor: User, failure: FailureGroup, *, title: str | None = None, symptom: bool | None = None
) -> FailureGroup:
    """Rename a failure, or say whether it is a symptom. An empty title restores the cause line."""
    failure = _locked(actor, failure)
    if title is not None:
        failure.title = limits.clean_title(title)
    if symptom is not None:
        failure.is_symptom = symptom
    failure.is_curated = True
    failure.save()
    return failure


@transaction.atomic
def merge(actor: User, failure: FailureGroup, other_id: int) -> FailureGroup:
    """Take another failure's threads into this one. The other's id then leads here."""
    failure = _locked(actor, failure)
    if other_id == failure.pk:
        raise RefusalError(_("A failure cannot be merged with itself."), "failure")
    try:
        other = visible_failure(actor, other_id)
    except Http404 as missing:
        raise RefusalError(str(missing), "failure") from None
    if other != failure:
        require_can_curate(actor, other)
        other.members.update(failure=failure)
        redirect(other, failure.pk)
        failure.is_curated = True
        failure.save()
    return failure


@transaction.atomic
def split(actor: User, failure: FailureGroup, thread_ids: Collection[int]) -> FailureGroup:
    """Move threads, with their duplicates and runs, to a new failure, and return that."""
    failure = _locked(actor, failure)
    chosen = set(thread_ids)
    if not chosen:
        raise RefusalError(_("Choose the threads to split off."), "threads")
    visible = visible_members(actor).filter(failure=failure)
    if visible.filter(thread__in=chosen).count() < len(chosen):
        raise ConflictError(_("Not all of these threads are in this failure now."), "threads")
    moving = failure.members.filter(thread__in=with_duplicates(chosen))
    staying = failure.members.exclude(thread__in=moving.values("thread"))
    if not (staying & visible).exists():
        raise RefusalError(_("At least one thread must stay."), "threads")
    if duplicate := moving.filter(thread__duplicate_of__member__in=staying & visible).first():
        message = _("#%(number)d is a duplicate, and stays with its master. Reopen it first.")
        raise RefusalError(message % {"number": duplicate.thread_id}, "threads")
    is_symptom = Cause.objects.leading().filter(thread__in=chosen, is_symptom=True).exists()
    new = FailureGroup.objects.create(is_curated=True, is_symptom=is_symptom)
    # Later reports follow a cause line that has left whole. So a split undoes a merge.
    gone = _signatures_of(moving) - _signatures_of(staying)
    failure.keys.filter(signature__in=gone).update(failure=new)
    moving.update(failure=new)
    Member.objects.filter(thread__in=chosen).update(is_placed=True)
    FailureGroup.objects.filter(pk=failure.pk).update(is_curated=True)
    return new


def _signatures_of(members: QuerySet[Member]) -> set[str | None]:
    """Return their causes' signatures. A failed assertion's is that of the run that opened it."""
    runs = Occurrence.objects.filter(thread=OuterRef("thread")).order_by("pk")
    without_cause = members.filter(Q(signature="") | Q(signature=None), is_placed=True)
    opened = without_cause.annotate(run=Subquery(runs.values("signature")[:1]))
    return {*members.values_list("signature", flat=True), *opened.values_list("run", flat=True)}


def _locked(actor: User, failure: FailureGroup) -> FailureGroup:
    access.require_any_maintainer(actor)
    lock_until_commit(GROUPS_LOCK)
    failure = visible_failure(actor, failure.pk)
    require_can_curate(actor, failure)
    return failure
