"""Step 5: when a thread leads to a fix, have the threads that wait for one linked again."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from django.db.models import Q, QuerySet

from issues.access import Anyone
from issues.actions.notifications import notify_of_fix
from issues.duplicates import duplicates_of, master_of
from issues.models import Event, Status, Thread
from issues.models.threads import UNSOLVED, ThreadQuerySet
from kb.links.freshness import expire_links_for_readers_of, expire_links_to
from kb.links.ranking import report_of
from kb.matching.ranking import Candidate, candidates_for
from kb.matching.verdicts import Verdict, judge
from kb.models import Cause, Feedback
from kb.search.index import SiteCorpus
from kb.search.scopes import scopes_for

_LEADING_TO_A_FIX = (Event.Kind.ACCEPTED, Event.Kind.SELF_ANSWERED, Event.Kind.DUPLICATE)


def expire_affected(thread: Thread, *, notify: bool) -> None:
    """Expire the links that a thread's change may have outdated, and tell people of a new fix."""
    duplicates = duplicates_of(thread, Thread.objects.all())
    family = [thread, *duplicates]
    expire_links_to([one.pk for one in family])
    master = master_of(thread, Thread.objects.all())
    if master.status != Status.RESOLVED:
        return
    related = _related(thread)
    expire_links_for_readers_of(thread, _waiting(_asked_in(family), related))
    if notify and master.is_settled:
        # A link through a restricted duplicate is not there for everyone who sees the master.
        open_to_all = [one for one in family if one.is_seen_with(master) or one == master]
        same = [one for one in related if one.is_same] if thread in open_to_all else []
        # The fix of one fault behind a symptom is no news to all who have met the symptom.
        specific = _asked_in(open_to_all).filter(is_symptom=False)
        _notify(master, thread, _waiting(specific, same))


def _related(thread: Thread) -> list[Candidate]:
    """Return the unsolved threads that are like what a thread asks about."""
    asked = list(thread.causes.filter(is_asked_about=True))
    report = replace(report_of(thread), causes=asked)
    unsolved = Thread.objects.filter(status__in=UNSOLVED)
    corpus = SiteCorpus(unsolved, scopes_for(Anyone(thread.space_id)))
    candidates = candidates_for(report, corpus)
    return [one for one in candidates if judge(report, one).verdict != Verdict.WEAK]


def _asked_in(threads: Sequence[Thread]) -> QuerySet[Cause]:
    return Cause.objects.filter(thread__in=threads, is_asked_about=True).defer("context")


def _waiting(causes: Iterable[Cause], candidates: Sequence[Candidate]) -> ThreadQuerySet:
    """Return the candidates, and each unsolved thread that has one of these failures."""
    same_failure = Cause.objects.same_failure_as(causes).values("thread")
    found = Q(pk__in=same_failure) | Q(pk__in=[candidate.id for candidate in candidates])
    return Thread.objects.filter(found, status__in=UNSOLVED)


def _notify(master: Thread, thread: Thread, waiting: ThreadQuerySet) -> None:
    news = Event.objects.filter(thread__in=[master, thread], kind__in=_LEADING_TO_A_FIX).last()
    if news is None:
        return  # It was imported so.
    decisions = Feedback.objects.filter(target=master).decisions()
    dismissing = [
        pk for (pk, _target), kind in decisions.items() if kind == Feedback.Kind.DIFFERENT
    ]
    # A thread that was opened later has had the link from the start.
    notify_of_fix(master, waiting.filter(created_at__lt=news.created_at).exclude(pk__in=dismissing))
