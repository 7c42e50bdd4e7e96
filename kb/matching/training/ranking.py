"""Fit the weights by which candidates are scored."""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from kb.analysis.labelled import LabelError
from kb.matching.training.lessons import Lesson

Floats = NDArray[np.float64]

_L2_PENALTY = 0.03
_RECENT_AGE = math.log(2)  # A month, on the scale of the age feature.
_OLD_CASE_IMPORTANCE = 1.5


class _Table(NamedTuple):
    """A question in numbers, with a row for each candidate."""

    features: Floats
    is_right: NDArray[np.bool_]
    importance: float


def fit_ranking(lessons: list[Lesson]) -> dict[str, float]:
    """Fit a softmax regression over each question's candidates, and return the weights by name."""
    answerable = [lesson for lesson in lessons if lesson.right_candidates]
    if not answerable:
        raise LabelError("no report has an earlier one in its group")
    sizes = Counter(lesson.source for lesson in answerable)
    tables = [_table(lesson, sizes[lesson.source]) for lesson in answerable]
    names = list(answerable[0].candidates[0].features)
    weights = minimize(_loss_and_gradient, np.zeros(len(names)), args=(tables,), jac=True).x
    return {name: round(float(weight), 3) for name, weight in zip(names, weights, strict=True)}


def _table(lesson: Lesson, source_size: int) -> _Table:
    importance = (100 / source_size) ** 0.25  # So that a large source does not drown the others.
    # People link recent duplicates most readily, so the labels overstate the worth of recency.
    if all(right.features["age"] > _RECENT_AGE for right in lesson.right_candidates):
        importance *= _OLD_CASE_IMPORTANCE
    return _Table(
        np.array([list(candidate.features.values()) for candidate in lesson.candidates]),
        np.array([candidate.id in lesson.question.answers for candidate in lesson.candidates]),
        importance,
    )


def _loss_and_gradient(weights: Floats, tables: list[_Table]) -> tuple[float, Floats]:
    """Return the penalised negative log-likelihood of choosing any right candidate."""
    loss = _L2_PENALTY * float(weights @ weights) / 2
    gradient = _L2_PENALTY * weights
    for features, is_right, importance in tables:
        log_chances = log_softmax(features @ weights)
        loss -= importance * np.logaddexp.reduce(log_chances[is_right])
        expected = np.exp(log_chances) @ features
        expected_if_right = softmax(log_chances[is_right]) @ features[is_right]
        gradient += importance * (expected - expected_if_right)
    return loss, gradient
