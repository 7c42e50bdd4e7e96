"""What people say of links, and how it changes them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from issues import access
from issues.duplicates import duplicates_of, master_ids, master_of
from issues.errors import RefusalError
from issues.models import Thread, User
from issues.models.threads import ThreadQuerySet
from kb.analysis.signature import signature_of
from kb.fixes.reading import fix_of
from kb.matching.agreement import best_agreement, failure_key
from kb.matching.ordering import Decision, Result, score_after
from kb.matching.profile import CauseLike
from kb.matching.verdicts import ReasonKind, Verdict
from kb.models import Cause, Feedback

Kind = Feedback.Kind


@transaction.atomic
def give_feedback(user: User, thread: Thread, target_id: int, kind: str | None) -> None:
    """Store a person's feedback on a link in place of their last. None withdraws it."""
    visible = access.visible_to(user)
    named = visible.filter(pk=target_id).first()
    if named is None:
        raise RefusalError(_("There is no such thread, or it is private."), "thread")
    target = master_of(named, visible)
    thread.feedback.filter(target__in=duplicates_of(target, visible), user=user).delete()
    if kind is None:
        thread.feedback.filter(target=target, user=user).delete()
        return
    if target == thread:
        raise RefusalError(_("A thread cannot be linked to itself."), "thread")
    if kind in (Kind.SOLVED, Kind.TRIED) and target.is_unsolved:
        raise RefusalError(_("That thread has no fix to try yet."), "kind")
    cause = _cause_meant(thread, named, target)
    key = failure_key(cause) if cause else None
    fix = fix_of(target)
    fields = {
        "kind": kind,
        "can_manage": access.can_manage(user, thread),
        "answer": fix.post if fix else None,
        "cause_text": cause.text if cause and key else "",
        "signature": key or "",
        "created_at": timezone.now(),
    }
    thread.feedback.update_or_create(target=target, user=user, defaults=fields)


def feedback_in(thread: Thread, visible: ThreadQuerySet) -> list[Feedback]:
    """Return a thread's feedback. What was said of a duplicate holds for its master."""
    feedback = list(thread.feedback.prefetch_related("user", "target"))
    duplicate_ids = {one.target_id for one in feedback if one.target.duplicate_of_id}
    masters = master_ids(duplicate_ids, visible)
    for one in feedback:
        one.target_id = masters.get(one.target_id, one.target_id)
    return [one for one in feedback if one.target_id != thread.pk]


def with_feedback(results: Iterable[Result], feedback: Sequence[Feedback]) -> list[Result]:
    """Apply one thread's feedback, oldest first, to its links. Return them best first.

    Anyone may add a link or comment on one. The newest word of the asker or a maintainer decides
    its place.
    """
    # A target may also be linked through a private duplicate. The better link stands.
    by_target = {one.target_id: one for one in sorted(results, key=lambda one: one.score)}
    for one in feedback:
        result = by_target.get(one.target_id)
        if result is None and (one.can_manage or one.kind != Kind.DIFFERENT):
            by_target[one.target_id] = Result(one.target_id, 0, Verdict.RELATED, [])
        elif result and result.verdict == Verdict.WEAK and one.kind != Kind.DIFFERENT:
            by_target[one.target_id] = replace(result, verdict=Verdict.RELATED)
    decisions = {one.target_id: Decision[one.kind.upper()] for one in feedback if one.can_manage}
    for target_id, decision in decisions.items():
        by_target[target_id] = _decided(by_target[target_id], decision)
    return sorted(by_target.values(), key=lambda one: (one.score, one.target_id), reverse=True)


def _decided(result: Result, decision: Decision) -> Result:
    result = replace(result, score=score_after(decision, result.score))
    if decision == Decision.SOLVED:
        reasons = [reason for reason in result.reasons if reason != ReasonKind.ALSO_SEEN]
        return replace(result, verdict=Verdict.SAME, probability=1, reasons=reasons)
    if decision == Decision.DIFFERENT:
        return replace(result, verdict=Verdict.WEAK, probability=0)
    return result


def _cause_meant(thread: Thread, named: Thread, target: Thread) -> CauseLike | None:
    """Return the thread's cause that a link is about, or None if it could be any of several."""
    mine = list(thread.causes.all())
    theirs = list(Cause.objects.filter(thread__in=[named, target]))
    if len(mine) == 1 and not _is_about_another_line(mine[0], theirs):
        return mine[0]
    link = thread.links.filter(target=target).order_by("-score").first()
    if link and link.signature:
        return next((cause for cause in mine if cause.signature == link.signature), None)
    pair = best_agreement(mine, theirs)
    return pair.mine if pair and pair.is_similar else None


def _is_about_another_line(mine: Cause, theirs: Sequence[Cause]) -> bool:
    """Whether their cause is one of the errors that stand around mine."""
    around = {signature_of(wrapper["text"]) for wrapper in mine.wrappers}
    return any(cause.signature in around for cause in theirs)
