"""Let nearness in meaning move a candidate's place. It never touches a verdict."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import fmean, pstdev

from kb.analysis.results import CONFIDENT
from kb.matching.profile import Report
from kb.matching.ranking import Candidate

# Chosen, not fitted: a log's own lines say more than the words around them.
_WEIGHT_FOR_A_QUESTION = 2.0
_WEIGHT_FOR_A_LOG = 0.5
_MIN_SPREAD = 0.01


def with_meaning(
    report: Report, candidates: Sequence[Candidate], cosines: Mapping[int, float]
) -> list[Candidate]:
    """Add how far each candidate stands out. Models differ too much for a fixed scale."""
    if not cosines:
        return list(candidates)
    is_log = any(cause.confidence > CONFIDENT for cause in report.causes)
    weight = _WEIGHT_FOR_A_LOG if is_log else _WEIGHT_FOR_A_QUESTION
    usual = fmean(cosines.values())
    spread = max(pstdev(cosines.values()), _MIN_SPREAD)
    return [
        replace(one, meaning=weight * (cosines.get(one.id, usual) - usual) / spread)
        for one in candidates
    ]
