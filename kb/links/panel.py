"""The earlier cases beside a thread, as one reader may see them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from issues import access
from issues.duplicates import duplicates_of, master_of
from issues.models import Status, Thread
from kb.access import visible_articles
from kb.fixes.reading import Fix
from kb.known_issues.rules import known_issues_of
from kb.links.also_open import also_open_ids
from kb.links.feedback import feedback_in, with_feedback
from kb.links.freshness import State, state_of
from kb.links.matches import (
    MAX_SHOWN,
    Match,
    VisibleThreads,
    best_with_fix,
    closest_of,
    environment_of,
    thread_ids,
)
from kb.links.ranking import results_for
from kb.links.reasons import Reason
from kb.matching.verdicts import Verdict
from kb.models import Cause, Diagnosis, Feedback, KnownIssue, Member


@dataclass(frozen=True)
class Panel:
    state: State
    diagnosis: Diagnosis | None
    causes: list[Cause]
    member: Member | None
    fix: Fix | None  # The thread's own.
    master: Thread | None  # The end of a duplicate's chain.
    master_fix: Fix | None
    duplicates: list[Thread]
    known_issues: list[KnownIssue]
    results: list[Match]
    closest: list[Match]  # Weak matches, where there are no results.
    also_open: list[Thread]
    open_fixes: Mapping[int, Fix]  # By thread id, for those that are also open.
    dismissed: list[Match]
    own_feedback: Mapping[int, str]  # The viewer's, by target id.

    @property
    def case_count(self) -> int:
        return len(self.known_issues) + len(self.results or self.closest)

    @property
    def best(self) -> Match | None:
        return best_with_fix([match for match in self.results if not match.is_by_words_alone])


def panel_for(viewer: access.Viewer, thread: Thread, state: State | None = None) -> Panel:
    # The state is read first. Were it second, "done" could come with the links from before.
    state = state or state_of(thread, viewer)
    visible = access.visible_to(viewer)
    causes = list(thread.causes.defer("context"))
    stored = results_for(viewer, thread, causes)
    feedback = feedback_in(thread, visible)
    commented_ids = {one.target_id for one in feedback}
    dismissed_ids = _dismissed_ids(feedback)
    master = master_of(thread, visible)
    shown_elsewhere = {thread.pk, master.pk}
    member = Member.objects.filter(thread=thread).select_related("failure").first()
    others = visible.exclude(pk__in=[*shown_elsewhere, *dismissed_ids])
    open_ids = also_open_ids(causes, others, member)
    near = VisibleThreads(
        viewer, [*shown_elsewhere, *thread_ids(stored), *commented_ids, *open_ids]
    )
    thread = near.threads.get(thread.pk, thread)

    showable = [result for result in stored if near.can_show(result, causes)]
    matches = [
        _with_names(near.match(result, causes, environment_of(thread)), feedback)
        for result in with_feedback(showable, feedback)
        if result.target_id in near.threads
    ]
    offered = [match for match in matches if match.thread.pk not in dismissed_ids]
    resolved = [match for match in offered if match.thread.status == Status.RESOLVED]
    linked_by_hand = [
        match.thread
        for match in offered
        if match.thread.pk in commented_ids and match.thread.status != Status.RESOLVED
    ]
    same_failure = [near.threads[pk] for pk in open_ids if pk in near.threads]
    also_open = list(dict.fromkeys(linked_by_hand + same_failure))
    is_duplicate = master != thread
    return Panel(
        state=state,
        diagnosis=getattr(thread, "diagnosis", None),
        causes=causes,
        member=member,
        fix=near.fixes.get(thread.pk),
        master=near.threads.get(master.pk) if is_duplicate else None,
        master_fix=near.fixes.get(master.pk) if is_duplicate else None,
        duplicates=duplicates_of(thread, visible.with_masters()),
        known_issues=known_issues_of(thread, causes, visible_articles(viewer)),
        results=_shown(resolved, commented_ids),
        closest=closest_of(resolved),
        also_open=also_open,
        open_fixes=near.fixes,
        dismissed=[match for match in matches if match.thread.pk in dismissed_ids],
        own_feedback={one.target_id: one.kind for one in feedback if one.user_id == viewer.pk},
    )


def _dismissed_ids(feedback: Sequence[Feedback]) -> set[int]:
    decisions = {one.target_id: one.kind for one in feedback if one.can_manage}
    return {pk for pk, kind in decisions.items() if kind == Feedback.Kind.DIFFERENT}


def _with_names(match: Match, feedback: Sequence[Feedback]) -> Match:
    """Put who said what of a match before its other reasons, the newest first."""
    about_it = [one for one in reversed(feedback) if one.target_id == match.thread.pk]
    names = [Reason(one.kind, one.user.name) for one in about_it]
    return replace(match, reasons=[*names, *match.reasons])


def _shown(matches: Sequence[Match], commented_ids: set[int]) -> list[Match]:
    """Return the best few that are not weak, and any other that has feedback."""
    strong = [match for match in matches if match.verdict != Verdict.WEAK]
    others = [match for match in strong[MAX_SHOWN:] if match.thread.pk in commented_ids]
    return strong[:MAX_SHOWN] + others
