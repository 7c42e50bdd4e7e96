"""Turn results, stored or fresh, into what one reader may see of them now."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from issues import access
from issues.models import FixBasis, Post, Thread
from kb.fixes.reading import Fix, Tally, fixes_of
from kb.links.reasons import Reason, differences, quoted_reasons
from kb.matching.ordering import Decision, Result
from kb.matching.profile import CauseLike
from kb.matching.verdicts import ReasonKind, Verdict
from kb.models import Cause

MAX_SHOWN = 5
MAX_CLOSEST_SHOWN = 3


@dataclass(frozen=True)
class Match:
    thread: Thread
    score: float
    verdict: Verdict
    probability: float
    reasons: list[Reason]
    fix: Fix | None  # None too where the thread's fix is for another failure.
    cause: CauseLike | None  # The reader's own cause that it is about.
    compared_id: int  # The thread whose log agrees: this one, or its duplicate.
    is_by_words_alone: bool  # No cause line is alike, and no person has vouched for it.

    @property
    def answer(self) -> Post | None:
        return self.fix.post if self.fix and self.fix.basis == FixBasis.ACCEPTED else None

    @property
    def feedback(self) -> Tally:
        return self.fix.feedback if self.fix else Tally()


class VisibleThreads:
    """Some threads with their causes and fixes, less those that the viewer may not see."""

    def __init__(self, viewer: access.Viewer, ids: Iterable[int]) -> None:
        visible = access.visible_to(viewer).with_details().select_related("diagnosis")
        self.threads = visible.in_bulk(set(ids))
        self.fixes = fixes_of(self.threads.values())
        self.causes: dict[int, list[Cause]] = defaultdict(list)
        for cause in Cause.objects.filter(thread__in=self.threads).defer("context", "wrappers"):
            self.causes[cause.thread_id].append(cause)

    def can_show(self, result: Result, mine: Sequence[CauseLike]) -> bool:
        """Whether the viewer may see a result, and the causes that it rests on are still there."""
        if not all(pk in self.threads for pk in thread_ids([result])):
            return False
        if not result.signature:
            return True
        theirs = self.causes[result.via_id or result.target_id]
        is_mine_there = any(cause.signature == result.signature for cause in mine)
        is_theirs_there = any(cause.signature == result.target_signature for cause in theirs)
        return is_mine_there and is_theirs_there

    def match(
        self, result: Result, mine: Sequence[CauseLike], environment: Mapping[str, str]
    ) -> Match:
        """Describe a result that `can_show` allows, beside the reader's causes and environment."""
        thread = self.threads[result.target_id]
        compared_id = result.via_id or result.target_id
        reasons = [
            *quoted_reasons(result, mine, self.causes[compared_id]),
            *differences(environment, environment_of(thread), thread.fixed_in),
        ]
        agreeing = [cause for cause in mine if cause.signature == result.signature]
        is_vouched_for = result.verdict == Verdict.SAME or result.score >= Decision.LINKED
        return Match(
            thread=thread,
            score=result.score,
            verdict=result.verdict,
            probability=result.probability,
            reasons=reasons,
            fix=self.fixes.get(thread.pk) if offers_its_fix(result) else None,
            cause=next(iter(agreeing or mine), None),
            compared_id=compared_id,
            is_by_words_alone=not (result.signature or is_vouched_for),
        )


def thread_ids(results: Iterable[Result]) -> list[int]:
    return [pk for result in results for pk in (result.target_id, result.via_id) if pk]


def offers_its_fix(result: Result) -> bool:
    """Whether the target's fix is for the failure that it was matched on."""
    return ReasonKind.ALSO_SEEN not in result.reasons


def environment_of(thread: Thread) -> Mapping[str, str]:
    return thread.diagnosis.environment if hasattr(thread, "diagnosis") else {}


def best_with_fix(matches: Sequence[Match]) -> Match | None:
    """Return the first match whose fix is worth trying. One tried in vain has a negative score."""
    strong = [match for match in matches if match.verdict != Verdict.WEAK]
    return next((match for match in strong if match.fix and match.score >= 0), None)


def closest_of(matches: Sequence[Match]) -> list[Match]:
    """Return the few weak matches to show, if there is nothing better."""
    if any(match.verdict != Verdict.WEAK for match in matches):
        return []
    return list(matches[:MAX_CLOSEST_SHOWN])
