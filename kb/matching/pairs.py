"""Pairs of reports that are known to have one cause or two, and weights fitted to them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from kb.analysis.regression import logistic_regression
from kb.matching.evidence import Evidence, speaks_against
from kb.matching.ranking import Candidate
from kb.matching.replay import Question
from kb.matching.sameness import INTERCEPT, Weights


class Pair(NamedTuple):
    evidence: Evidence
    is_same: bool
    importance: float
    other: int  # The candidate's number.
    is_labelled: bool = True


def pairs_of(question: Question, candidates: Sequence[Candidate]) -> Iterator[Pair]:
    labels = question.history.labels
    different = labels.different.get(question.number, ())
    # The pairs of a large group are mostly one lesson.
    importance = max(len(question.answers), 1) ** -0.5
    for candidate in candidates:
        if candidate.id in question.answers:
            yield Pair(candidate.evidence, True, importance, candidate.id)
        elif candidate.id in different:
            yield Pair(candidate.evidence, False, importance, candidate.id)
        elif _is_a_stranger(candidate):
            yield Pair(candidate.evidence, False, importance, candidate.id, is_labelled=False)


def _is_a_stranger(candidate: Candidate) -> bool:
    """Whether a candidate that nobody has judged is so unlike that it counts as different."""
    return not (candidate.agreement and candidate.agreement.is_similar)


def fit_sameness(
    pairs: Sequence[Pair], prior: Weights | None = None, penalty: float = 1
) -> Weights:
    """Fit weights that stay near `prior`. No evidence may count for the opposite of its kind."""
    rows = [pair.evidence | {INTERCEPT: 1} for pair in pairs]
    names = sorted({name for row in rows for name in row}.union(prior or ()))
    bounds: list[tuple[float | None, float | None]] = [
        (None, 0) if speaks_against(name) or name == INTERCEPT else (0, None) for name in names
    ]
    weights = logistic_regression(
        np.array([[row.get(name, 0) for name in names] for row in rows], float),
        np.array([pair.is_same for pair in pairs], float),
        importance=np.array([pair.importance for pair in pairs]),
        prior=np.array([prior.get(name, 0) for name in names]) if prior else 0,
        penalty=penalty,
        bounds=bounds,
    )
    return {name: round(float(weight), 3) for name, weight in zip(names, weights, strict=True)}
