"""Fit the probability and the ranking, and cross-validate the two together."""

import zlib
from collections import defaultdict
from collections.abc import Collection, Iterator
from statistics import fmean
from typing import NamedTuple

from kb.matching.pairs import fit_sameness, pairs_of
from kb.matching.sameness import SAME, Weights, shipped_sameness
from kb.matching.training.lessons import EXAMPLES_FILE, Lesson
from kb.matching.training.ranking import fit_ranking

_FOLDS = 5
# The pairs labelled as different were sought out for looking alike, so a site has fewer such.
_SAME_IMPORTANCE = 1.5
_SHOWN = 5


class Models(NamedTuple):
    sameness: Weights
    ranking: Weights


def fit_models(lessons: list[Lesson], unseen: Collection[int] = ()) -> Models:
    """`unseen` holds the identities of reports that must teach nothing, even as candidates."""
    pairs = [
        pair._replace(importance=pair.importance * _SAME_IMPORTANCE) if pair.is_same else pair
        for lesson in lessons
        if lesson.teaches_sameness
        for pair in pairs_of(lesson.question, lesson.candidates)
        if _identity(lesson, pair.other) not in unseen
    ]
    sameness = fit_sameness(pairs) if pairs else shipped_sameness()
    # The written examples have no titles, prose or dates to rank by.
    real = [lesson for lesson in lessons if lesson.source != EXAMPLES_FILE.stem]
    return Models(sameness, fit_ranking([lesson.judged_by(sameness) for lesson in real]))


def held_out(lessons: list[Lesson]) -> Iterator[tuple[Lesson, Models]]:
    """Yield each lesson with models that have seen no report of its family."""
    for fold in range(_FOLDS):
        tested = [lesson for lesson in lessons if _fold_of(lesson) == fold]
        unseen = {_identity(lesson, lesson.question.number) for lesson in tested}
        others = [one for one in lessons if _identity(one, one.question.number) not in unseen]
        models = fit_models(others, unseen)
        yield from ((lesson.judged_by(models.sameness), models) for lesson in tested)


def figures_of(judged: list[tuple[Lesson, Models]]) -> dict[str, dict[str, float]]:
    """Return the figures by source."""
    marks: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for lesson, models in judged:
        for name, mark in _marks(lesson, models):
            marks[lesson.source][name].append(mark)
    return {
        source: {name: fmean(values) for name, values in sorted(found.items())}
        for source, found in sorted(marks.items())
    }


def _identity(lesson: Lesson, number: int) -> int:
    """Tell a report from all others, though several files may label it."""
    return id(lesson.question.history.reports[number])


def _fold_of(lesson: Lesson) -> int:
    family = lesson.question.history.labels.families[lesson.question.number]
    return zlib.crc32(family.encode()) % _FOLDS


def _marks(lesson: Lesson, models: Models) -> Iterator[tuple[str, bool]]:
    question = lesson.question
    results = question.results(lesson.candidates, models.ranking)
    order = [result.target_id for result in results]
    same = {result.target_id for result in results if result.probability >= SAME}
    if question.answers:
        found = question.answers.intersection(order[:_SHOWN])
        yield "recall@1", not question.answers.isdisjoint(order[:1])
        yield "recall@5", bool(found)
        yield "called same", not same.isdisjoint(found)
    if different := question.history.labels.different.get(question.number):
        yield "no false same", same.isdisjoint(different)
        yield from (("pairs apart", other not in same) for other in different)
