"""Look a text up: its causes, the earlier cases, known issues and open threads. Nothing is stored.

Pages and the API all call `lookup`.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime, time
from typing import Any

from django.db.models import Q
from django.utils import timezone

from issues import access
from issues.models import Thread
from kb.access import visible_articles
from kb.analysis import Analysis, Cause
from kb.analysis.passages import passages_of
from kb.fixes.reading import Fix
from kb.known_issues.rules import known_issues_for
from kb.links.also_open import also_open_ids
from kb.links.matches import MAX_SHOWN, Match, VisibleThreads, best_with_fix, closest_of, thread_ids
from kb.links.reports import analyse_report
from kb.matching.profile import Report
from kb.matching.verdicts import Verdict
from kb.meaning.asking import meaning_of
from kb.meaning.encoders import Vector
from kb.models import KnownIssue
from kb.search.index import SiteCorpus
from kb.search.questions import short_question
from kb.search.scopes import scopes_for
from kb.search.similar import find_similar, resolved

_MAX_MATCHED_APART = 20


@dataclass(frozen=True)
class FailureMatches:
    cause: Cause
    matches: list[Match]
    known_issues: list[KnownIssue]


@dataclass(frozen=True)
class Lookup:
    analysis: Analysis
    matches: list[Match]  # Best first.
    known_issues: list[KnownIssue]
    also_open: list[Thread]
    open_fixes: Mapping[int, Fix]  # By thread id, for those that are also open.
    is_question: bool = False

    @property
    def results(self) -> list[Match]:
        if self.is_question:
            return [] if self.closest else self.matches
        return [match for match in self.matches if match.verdict != Verdict.WEAK]

    @property
    def closest(self) -> list[Match]:
        if self.is_question and self.matches and self.matches[0].verdict == Verdict.WEAK:
            return self.matches
        return closest_of(self.matches)

    @property
    def best(self) -> Match | None:
        return None if self.closest else best_with_fix(self.matches)


def lookup(viewer: access.Viewer, text: str, *, title: str = "", **options: Any) -> Lookup:
    """Look a text up among the threads that the viewer may see. The options are `_matched`'s."""
    analysis = analyse_report(text, title)
    return _matched(viewer, text, analysis, title=title, vector=meaning_of(text, title), **options)


def _matched(
    viewer: access.Viewer,
    text: str,
    analysis: Analysis,
    *,
    title: str = "",
    vector: Vector | None = None,
    limit: int = MAX_SHOWN,
    where: Q | None = None,
    resolved_only: bool = True,
    with_weak: bool = False,
    asked_at: datetime | None = None,
) -> Lookup:
    """Match a text among the threads that `where` allows.

    Weak matches fill the list if `with_weak` is set, and otherwise only if there are no others.
    """
    causes = analysis.likely_causes
    report = Report(title, text, causes, asked_at or _end_of_today(), analysis.environment)
    allowed = access.visible_to(viewer).filter(where or Q())
    among = resolved(allowed) if resolved_only else allowed
    corpus = SiteCorpus(among, scopes_for(viewer))
    results = find_similar(report, corpus, masters=among, vector=vector)
    # A few words are seldom alike enough for a verdict, so their order is all there is to go by.
    is_question = not causes and bool(short_question(report))
    if not (with_weak or is_question):
        results = [result for result in results if result.verdict != Verdict.WEAK] or results
    results = results[:limit]
    open_ids = also_open_ids(causes, allowed)
    near = VisibleThreads(viewer, [*thread_ids(results), *open_ids])
    showable = [result for result in results if near.can_show(result, causes)]
    return Lookup(
        analysis=analysis,
        matches=[near.match(result, causes, analysis.environment) for result in showable],
        known_issues=known_issues_for([text], causes, visible_articles(viewer)),
        also_open=[near.threads[pk] for pk in open_ids if pk in near.threads],
        open_fixes=near.fixes,
        is_question=is_question,
    )


def failures_in(
    found: Lookup, viewer: access.Viewer, text: str, **options: Any
) -> list[FailureMatches]:
    """Return each cause of a text that was looked up, with its own matches.

    Several clear causes are each matched by their own passage, so that none crowds out another.
    """
    analysis = found.analysis
    apart = analysis.likely_causes[:_MAX_MATCHED_APART] if len(analysis.likely_causes) > 1 else []
    failures = []
    passages = passages_of(text, apart)
    for cause in analysis.causes:
        if cause in apart:
            own = _matched(viewer, next(passages), replace(analysis, causes=[cause]), **options)
            failures.append(FailureMatches(cause, own.matches, own.known_issues))
        else:
            matches = [match for match in found.matches if match.cause is cause]
            articles = found.known_issues if cause is analysis.causes[0] else []
            failures.append(FailureMatches(cause, matches, articles))
    return failures


def _end_of_today() -> datetime:
    """Return the time that ages count from, so that asking twice gives the same scores."""
    return datetime.combine(timezone.now(), time.max, UTC)
