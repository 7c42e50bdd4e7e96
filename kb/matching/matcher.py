"""Find the site's threads most like a report."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, time

from django.db.models import Q
from django.utils import timezone

from issues.models import Post, Status, Thread
from issues.models.threads import UNSOLVED, ThreadQuerySet
from kb.analysis import Analysis
from kb.matching import reasons
from kb.matching.index import SiteCorpus, picked
from kb.matching.profile import Report
from kb.matching.ranking import candidates_for, shipped_weights
from kb.matching.reasons import Reason
from kb.matching.verdicts import judge
from kb.models import Opinion, Verdict
from kb.opinions import Tally, remembered, tally_of, with_tallies
from kb.site.analyzer import analyzer

_LONGEST_DUPLICATE_CHAIN = 4
_SCORE_SPREAD = 10
_TIERS = 4
# Put negatively, so that SQLite does not choose the index on status, which most threads would pass.
_LEADS_TO_NO_FIX = Q(status__in=[*UNSOLVED, Status.CLOSED]) | Q(status=Status.DUPLICATE, duplicate_of=None)


@dataclass(frozen=True)
class Result:
    """A match as it is stored: what was true of the two reports when they were compared."""

    target_id: int
    score: float
    verdict: Verdict
    reasons: list[Reason]


@dataclass(frozen=True)
class Match:
    thread: Thread
    score: float
    verdict: Verdict
    reasons: list[Reason]
    feedback: Tally = field(default_factory=Tally)

    @property
    def answer(self) -> Post | None:
        return self.thread.accepted_post if _offers_its_fix(self.reasons) else None


def match_text(
    title: str,
    text: str,
    among: ThreadQuerySet,
    limit: int,
    *,
    resolved_only: bool = True,
    with_weak: bool = False,
    asked_at: datetime | None = None,
) -> tuple[Analysis, list[Match]]:
    analysis = analyzer().analyze(text, mask=True)
    # Ages count from the end of the day, so that asking twice gives the same scores.
    tonight = datetime.combine(timezone.now(), time.max, UTC)
    report = Report(title, text, analysis.failures, asked_at or tonight)
    found = find(report, among, resolved_only=resolved_only)
    kept = [result for result in found if with_weak or result.verdict != Verdict.WEAK][:limit]
    threads = with_answers(among).in_bulk([result.target_id for result in kept])
    return analysis, [as_match(r, threads[r.target_id], analysis.environment) for r in kept if r.target_id in threads]


def find(
    report: Report,
    among: ThreadQuerySet,
    *,
    resolved_only: bool = True,
    own: Thread | None = None,
    is_thorough: bool = True,
) -> list[Result]:
    """Best first. People's word outranks the same cause, which outranks any mix of likeness and recency."""
    pool = among.exclude(_LEADS_TO_NO_FIX) if resolved_only else among
    votes = remembered(report.causes, pool, besides=own)
    candidates = candidates_for(report, SiteCorpus(pool, is_thorough), also=votes)
    masters = _masters([candidate.id for candidate in candidates], pool)
    results = []
    for candidate in candidates:
        if master := masters.get(candidate.id):
            verdict, why, is_vouched_for = _with_votes(*judge(report, candidate), votes.get(master, Counter()))
            if master != candidate.id:
                why.append(Reason(reasons.DUPLICATE, f"#{candidate.id}"))
            leads = is_vouched_for or (verdict == Verdict.SAME and candidate.is_surely_same)
            tier = leads * (1 + _offers_its_fix(why) + is_vouched_for)
            raw = candidate.score(shipped_weights())
            within_tier = (1 + raw / (abs(raw) + _SCORE_SPREAD)) / 2
            results.append(Result(master, round((tier + within_tier) / _TIERS, 6), verdict, why))
    best: dict[int, Result] = {}
    for result in sorted(results, key=lambda result: (result.score, result.target_id), reverse=True):
        best.setdefault(result.target_id, result)
    return list(best.values())


def with_answers(threads: ThreadQuerySet) -> ThreadQuerySet:
    # Past eight tables in one query, PostgreSQL stops looking for the best order to join them.
    return with_tallies(threads.select_related("author", "assignee", "accepted_post__author", "diagnosis"))


def as_match(result: Result, thread: Thread, environment: Mapping[str, str]) -> Match:
    """With what is true now of a thread from `with_answers`: its answer, its versions, how that answer has fared."""
    theirs = thread.diagnosis.environment if hasattr(thread, "diagnosis") else {}
    why = [*result.reasons, *reasons.differences(environment, theirs, thread.fixed_in)]
    match = Match(thread, result.score, result.verdict, why)
    return replace(match, feedback=tally_of(thread)) if match.answer else match


def _offers_its_fix(why: Iterable[Reason]) -> bool:
    return all(reason.kind != reasons.ALSO_SEEN for reason in why)


def _with_votes(verdict: Verdict, why: list[Reason], votes: Counter[str]) -> tuple[Verdict, list[Reason], bool]:
    if votes[Opinion.Kind.SOLVED] > votes[Opinion.Kind.DIFFERENT]:
        kept = [reason for reason in why if reason.kind != reasons.ALSO_SEEN]
        return Verdict.SAME, [Reason(reasons.SOLVED_ELSEWHERE), *kept], True
    if votes[Opinion.Kind.DIFFERENT] > votes[Opinion.Kind.SOLVED]:
        lowered = Verdict.RELATED if verdict == Verdict.SAME else Verdict.WEAK
        return lowered, [*why, Reason(reasons.DISPUTED)], False
    return verdict, why, False


def _masters(ids: list[int], pool: ThreadQuerySet) -> dict[int, int]:
    """The thread that stands for each. A duplicate whose master is outside the pool has none."""
    masters: dict[int, int] = {}
    chains = {pk: pk for pk in ids}
    for _step in range(_LONGEST_DUPLICATE_CHAIN):
        if not chains:
            break
        rows = picked(pool, set(chains.values())).values_list("pk", "status", "duplicate_of")
        onward = {pk: master if status == Status.DUPLICATE else None for pk, status, master in rows}
        masters |= {start: end for start, end in chains.items() if end in onward and not onward[end]}
        chains = {start: master for start, end in chains.items() if (master := onward.get(end))}
    return masters
