"""Fit the probability of "same" to a site's earlier links, and try it on the later ones."""

import math
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from django.db import transaction

from issues.models import Thread
from kb.evaluation.site_history import site_history
from kb.links.freshness import expire_links
from kb.matching.pairs import Pair, fit_sameness, pairs_of
from kb.matching.sameness import SAME, Weights, probability_of, shipped_sameness, shipped_version
from kb.models import Refit

_EARLIER_SHARE = 2 / 3
_MIN_OF_EACH_KIND = 3
_LEAST_PROBABILITY = 0.001


class TooFewLinksError(Exception):
    pass


class Marks(NamedTuple):
    log_loss: float
    same_found: int
    false_same: int

    @property
    def net_right(self) -> int:
        return self.same_found - self.false_same


class Trial(NamedTuple):
    weights: Weights
    same_count: int  # Of the later pairs, which the marks are about.
    different_count: int
    shipped: Marks
    refitted: Marks

    @property
    def is_better(self) -> bool:
        is_as_precise = self.refitted.false_same <= self.shipped.false_same
        errs_less = self.refitted.net_right > self.shipped.net_right
        return is_as_precise and errs_less and self.refitted.log_loss < self.shipped.log_loss


def try_refit() -> Trial:
    """Fit and measure, storing nothing. Only public threads teach: everyone sees the result."""
    questions = site_history(Thread.objects.public()).questions()
    in_time_order = [list(pairs_of(question, question.candidates())) for question in questions]
    cut = round(len(in_time_order) * _EARLIER_SHARE)
    earlier = [pair for pairs in in_time_order[:cut] for pair in pairs]
    later = [pair for pairs in in_time_order[cut:] for pair in pairs]
    for name, pairs in (("earlier two thirds", earlier), ("latest third", later)):
        _require_both_kinds(name, pairs)
    weights = fit_sameness(earlier, prior=shipped_sameness())
    return Trial(
        weights, *_counts(later), _marks(later, shipped_sameness()), _marks(later, weights)
    )


@transaction.atomic
def use_weights(weights: Weights | None) -> None:
    """Have the site judge by these weights from now on. None stands for the shipped ones."""
    deleted, _by_model = Refit.objects.all().delete()
    if weights:
        Refit.objects.create(weights=weights, shipped_version=shipped_version())
    if weights or deleted:
        expire_links(Thread.objects.all())


def _counts(pairs: Sequence[Pair]) -> tuple[int, int]:
    """Count the pairs that people found the same, and those that they found different."""
    judged = [pair.is_same for pair in pairs if pair.is_labelled]
    return judged.count(True), judged.count(False)


def _require_both_kinds(name: str, pairs: Sequence[Pair]) -> None:
    # Confirmed links alone would teach that all that looks alike is the same.
    same, different = _counts(pairs)
    if min(same, different) < _MIN_OF_EACH_KIND:
        raise TooFewLinksError(
            f"Too few links to learn from. The {name} of the linked public threads must hold "
            f"{_MIN_OF_EACH_KIND} duplicates or confirmed links (found: {same}), and "
            f'{_MIN_OF_EACH_KIND} links marked "Different" (found: {different}).'
        )


def _marks(pairs: Sequence[Pair], weights: Weights) -> Marks:
    judged = [(probability_of(pair.evidence, weights), pair.is_same) for pair in pairs]
    chances = [probability if is_same else 1 - probability for probability, is_same in judged]
    called_same = [is_same for probability, is_same in judged if probability >= SAME]
    return Marks(
        log_loss=fmean(-math.log(max(chance, _LEAST_PROBABILITY)) for chance in chances),
        same_found=called_same.count(True),
        false_same=called_same.count(False),
    )
