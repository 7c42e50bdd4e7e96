"""A candidate's verdict, and the kinds of reason for it. `kb.links.reasons` words them."""

import math
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from kb.matching.agreement import Agreement
from kb.matching.profile import CauseLike, Report
from kb.matching.ranking import Candidate
from kb.matching.sameness import SAME, UNSURE

_MIN_COSINE = 0.35
_MIN_COSINE_WITH_CODE = 0.2
_ODDS_OF_A_VOTE = 4  # Chosen, not fitted.
_MAX_COUNTED_VOTES = 5


class Verdict(StrEnum):
    SAME = "same"
    RELATED = "related"
    WEAK = "weak"


class ReasonKind(StrEnum):
    SAME_CAUSE = "same-cause"
    SIMILAR_CAUSE = "similar-cause"
    SAME_SYMPTOM = "same-symptom"
    SAME_SETTING = "same-setting"
    AMONG_WRAPPERS = "among-wrappers"
    OTHER_SUBJECT = "other-subject"
    OTHER_CAUSE = "other-cause"
    SHARED_CODE = "shared-code"
    SIMILAR_TEXT = "similar-text"
    SIMILAR_MEANING = "similar-meaning"
    ALSO_SEEN = "also-seen"
    DUPLICATE = "duplicate"
    SOLVED_ELSEWHERE = "solved-elsewhere"
    DISPUTED = "disputed"


class Judgement(NamedTuple):
    verdict: Verdict
    reasons: list[ReasonKind]
    probability: float


def judge(report: Report, candidate: Candidate, votes: int = 0) -> Judgement:
    """Judge a candidate. `votes` counts those whom it helped, less those who found it different."""
    verdict, reasons = _by_cause(candidate)
    codes = shared_codes(report.causes, candidate.profile.causes)
    if codes:
        reasons.append(ReasonKind.SHARED_CODE)
    if verdict == Verdict.WEAK:
        if candidate.features["cosine"] >= (_MIN_COSINE_WITH_CODE if codes else _MIN_COSINE):
            verdict = Verdict.RELATED
        is_by_meaning = verdict == Verdict.WEAK and candidate.meaning > 0
        reasons.append(ReasonKind.SIMILAR_MEANING if is_by_meaning else ReasonKind.SIMILAR_TEXT)
        if candidate.agreement:
            reasons.append(ReasonKind.OTHER_CAUSE)
    probability = after_votes(candidate.probability, votes)
    if votes > 0:
        kept = [reason for reason in reasons if reason != ReasonKind.ALSO_SEEN]
        return Judgement(Verdict.SAME, [ReasonKind.SOLVED_ELSEWHERE, *kept], probability)
    if votes < 0:
        lowered = Verdict.RELATED if verdict == Verdict.SAME else Verdict.WEAK
        return Judgement(lowered, [*reasons, ReasonKind.DISPUTED], probability)
    return Judgement(verdict, reasons, probability)


def after_votes(probability: float, votes: int) -> float:
    """Move a probability by people's word, which also decides on which side of SAME it falls."""
    if not votes:
        return probability
    start = max(probability, SAME) if votes > 0 else min(probability, UNSURE)
    counted = max(-_MAX_COUNTED_VOTES, min(votes, _MAX_COUNTED_VOTES))
    for_it = start * math.pow(_ODDS_OF_A_VOTE, counted)
    return round(for_it / (for_it + 1 - start), 3)


def shared_codes(mine: Sequence[CauseLike], theirs: Sequence[CauseLike]) -> list[str]:
    my_codes = {code for cause in mine for code in cause.codes}
    their_codes = {code for cause in theirs for code in cause.codes}
    return sorted(my_codes & their_codes)


def _by_cause(candidate: Candidate) -> tuple[Verdict, list[ReasonKind]]:
    pair = candidate.compared_lines
    if pair is None:
        return Verdict.WEAK, []
    reasons = [_likeness_of(pair)]
    if pair.has_other_subject:
        reasons.append(ReasonKind.OTHER_SUBJECT)
    if candidate.is_same and ReasonKind.SAME_SYMPTOM in reasons:
        reasons.append(ReasonKind.SAME_SETTING)
    if not candidate.is_asked_about:
        reasons.append(ReasonKind.ALSO_SEEN)
    return Verdict.SAME if candidate.is_same else Verdict.RELATED, reasons


def _likeness_of(pair: Agreement) -> ReasonKind:
    if pair.is_same_line or (pair.is_repeat and not pair.has_other_subject):
        return ReasonKind.SAME_SYMPTOM if pair.is_symptom else ReasonKind.SAME_CAUSE
    return ReasonKind.AMONG_WRAPPERS if pair.is_wrapper else ReasonKind.SIMILAR_CAUSE
