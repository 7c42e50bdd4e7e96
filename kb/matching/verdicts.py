"""Judge failure against failure. The score only orders matches; `same` needs the causes to agree."""

from collections.abc import Sequence
from dataclasses import dataclass

from kb.analysis import Cause
from kb.analysis.signature import likeness
from kb.matching import reasons
from kb.matching.reasons import Reason
from kb.models import Failure, Verdict

_SIMILAR_CAUSES = 0.55
_SIMILAR_TEXTS = 0.45
_SIMILAR_TEXTS_WITH_CODE = 0.25
_VERDICT_FLOORS = {Verdict.SAME: 2, Verdict.RELATED: 1, Verdict.WEAK: 0}


@dataclass(frozen=True)
class Judgement:
    score: float
    verdict: Verdict
    reasons: list[Reason]


def judge(mine: Sequence[Cause], theirs: Sequence[Failure], text_similarity: float) -> Judgement:
    pairs = [(likeness(cause.text, failure.text), cause, failure) for cause in mine for failure in theirs]
    codes = sorted({code for cause in mine for code in cause.codes} & {code for f in theirs for code in f.codes})
    verdict, agreement = Verdict.WEAK, 0.0
    why: list[Reason] = []
    if pairs:
        agreement, cause, failure = max(pairs, key=lambda pair: (_are_same(*pair[1:]), pair[0], pair[2].is_asked_about))
        verdict, why = _compare(cause, failure, agreement)
    if codes:
        why.append(Reason(reasons.SHARED_CODE, ", ".join(codes)))
    if verdict == Verdict.WEAK:
        if text_similarity >= (_SIMILAR_TEXTS_WITH_CODE if codes else _SIMILAR_TEXTS):
            verdict = Verdict.RELATED
        why.append(Reason(reasons.SIMILAR_TEXT))
        if pairs:
            why.append(Reason(reasons.OTHER_CAUSE, theirs[0].text))
    closeness = (text_similarity + agreement**2) / 2
    return Judgement(round((_VERDICT_FLOORS[verdict] + closeness) / len(_VERDICT_FLOORS), 4), verdict, why)


def _are_same(cause: Cause, failure: Failure) -> bool:
    return cause.signature == failure.signature and not cause.is_vague


def _compare(cause: Cause, failure: Failure, agreement: float) -> tuple[Verdict, list[Reason]]:
    if _are_same(cause, failure):
        verdict, kind = Verdict.SAME, reasons.SAME_CAUSE
    elif cause.signature == failure.signature:
        verdict, kind = Verdict.RELATED, reasons.SAME_SYMPTOM
    elif agreement >= _SIMILAR_CAUSES:
        verdict, kind = Verdict.RELATED, reasons.SIMILAR_CAUSE
    else:
        return Verdict.WEAK, []
    aside = [] if failure.is_asked_about else [Reason(reasons.ALSO_SEEN)]
    return verdict, [Reason(kind, failure.text), *aside]
