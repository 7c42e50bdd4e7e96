"""Cross-validate the line ranker and the category model together."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from statistics import mean

import numpy as np

from kb.analysis.analyzer import Analyzer, Models
from kb.analysis.results import CONFIDENT, Category, Cause
from kb.analysis.training.fit import Recipe, calibrate, fit
from kb.analysis.training.folds import folds_of
from kb.analysis.training.samples import Sample
from kb.analysis.training.words import Message, fit_classifier
from kb.analysis.voice import Voice

_SURE = 0.8


@dataclass(frozen=True)
class Outcome:
    calibration: list[float]
    figures: dict[str, dict[str, float]]  # By source.
    judged: list[tuple[Sample, list[Cause]]]


def fit_models(
    samples: list[Sample], written: list[Message], voice: Voice, recipe: Recipe
) -> Models:
    return Models(fit(samples, recipe), fit_classifier(written, samples), voice)


def calibrated(models: Models, calibration: list[float]) -> Models:
    return models._replace(ranker=replace(models.ranker, calibration=calibration))


def cross_validate(
    samples: list[Sample], written: list[Message], voice: Voice, recipe: Recipe, analyzer: Analyzer
) -> Outcome:
    held_out = []
    for fold in folds_of(samples):
        models = fit_models(fold.training, written, voice, recipe)
        held_out += [(sample, models) for sample in fold.held_out]
    calibration = _calibration(held_out)
    judged = [
        (sample, analyzer.causes(sample.log, sample.text, calibrated(models, calibration)))
        for sample, models in held_out
    ]
    marks: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for sample, causes in judged:
        for name, mark in _marks(sample, causes):
            marks[sample.source][name].append(mark)
    figures = {
        source: {name: mean(values) for name, values in sorted(found.items())}
        for source, found in marks.items()
    }
    return Outcome(calibration, figures, judged)


def _calibration(held_out: list[tuple[Sample, Models]]) -> list[float]:
    grounds = []
    is_right = []
    for sample, models in held_out:
        if len(sample.candidates.indices):
            rows = models.ranker.grounds(sample.candidates)
            best = rows[:, 0].argmax()
            grounds.append(rows[best])
            is_right.append(sample.targets[best])
    return calibrate(np.array(grounds), np.array(is_right, float))


def _marks(sample: Sample, causes: list[Cause]) -> Iterator[tuple[str, bool]]:
    confidence = max((cause.confidence for cause in causes), default=0)
    if sample.is_healthy:
        yield "quiet", confidence <= CONFIDENT
        yield "silent", not causes
        return
    hits = [sample.accepts(cause) for cause in causes]
    yield "hit@1", any(hits[:1])
    yield "hit@3", any(hits[:3])
    yield "confident", confidence > CONFIDENT
    yield "sure", confidence >= _SURE
    if causes and causes[0].confidence >= _SURE:
        yield "right when sure", hits[0]
    if sample.categories:
        yield "category", (causes[0].category if causes else Category.OTHER) in sample.categories
