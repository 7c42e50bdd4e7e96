"""Fit boosted trees that pick one line of a log, or none."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import lightgbm
import numpy as np

from kb.analysis.log import Scores
from kb.analysis.ranker import Ranker
from kb.analysis.regression import logistic_regression
from kb.analysis.training.samples import Sample

# A pack's author must be able to rely on these, whatever the training data happens to show.
_NEVER_LOWER = {
    "error_level",
    "specific_code",
    "exception",
    "diagnostic",
    "report",
    "telling",
    "caused_by",
}
_NEVER_LOWER |= {"absent", "refused", "invalid", "expected", "exhausted", "error_likeness"}
_NEVER_RAISE = {"wrapper", "advice", "secondary", "echo", "quiet_level", "failing_exit", "success"}
_NEVER_RAISE |= {"prior_below_best", "prior_below_episode", "likeness_below_best"}
_PART_WEIGHT = 0.5


@dataclass(frozen=True)
class Recipe:
    trees: int = 300
    depth: int = 5

    def __str__(self) -> str:
        return f"{self.trees} trees of depth {self.depth}" if self.trees else "chosen weights alone"


class _Choice:
    """The training objective: a softmax over a log's candidates and "none".

    Any labelled line counts as right, so the clearest one may win.
    """

    def __init__(self, samples: list[Sample]) -> None:
        sizes = [len(sample.candidates.indices) for sample in samples]
        group_sizes = Counter((sample.source, sample.group) for sample in samples)
        self.owner = np.repeat(np.arange(len(samples)), sizes)
        self.targets = np.concatenate([sample.targets for sample in samples])
        # Ten logs of one project are mostly one failure, and teach less than ten of ten.
        weights = [
            group_sizes[sample.source, sample.group] ** -0.5
            * (1 if sample.is_whole else _PART_WEIGHT)
            for sample in samples
        ]
        self.weights = np.array(weights)[self.owner]

    def __call__(self, scores: Scores, _data: object) -> tuple[Scores, Scores]:
        odds = np.exp(scores)
        chance = odds / (1 + np.bincount(self.owner, odds))[self.owner]
        target_odds = odds * self.targets
        target_totals = np.maximum(np.bincount(self.owner, target_odds), 1e-30)
        wanted = target_odds / target_totals[self.owner]
        gradient = chance - wanted
        hessian = np.maximum(chance * (1 - chance), 1e-6)
        return gradient * self.weights, hessian * self.weights


def _monotone_constraint(feature: str) -> int:
    if feature in _NEVER_LOWER:
        return 1
    return -1 if feature in _NEVER_RAISE else 0


def fit(samples: list[Sample], recipe: Recipe) -> Ranker:
    """Fit a ranker, whose confidences are not yet calibrated."""
    names = samples[0].candidates.names
    if not recipe.trees:
        return Ranker(names, [1, 0, 0], [[0]], [[0]], [[0, 0]])
    usable = [s for s in samples if len(s.candidates.indices) and (s.is_healthy or s.targets.any())]
    choice = _Choice(usable)
    data = lightgbm.Dataset(
        np.concatenate([sample.candidates.features for sample in usable]),
        choice.targets,
        init_score=np.concatenate([sample.candidates.priors for sample in usable]),
    )
    parameters = {
        "objective": choice,
        "max_depth": recipe.depth,
        "num_leaves": 2**recipe.depth,
        "learning_rate": 0.06,
        "lambda_l2": 5,
        "min_sum_hessian_in_leaf": 0.5,
        "feature_fraction": 0.3,
        "max_bin": 63,
        "monotone_constraints": [_monotone_constraint(name) for name in names],
        "seed": 1,
        "deterministic": True,
        "force_col_wise": True,
        "num_threads": 1,
        "verbosity": -1,
    }
    model = lightgbm.train(parameters, data, recipe.trees).dump_model()
    trees = [_complete(tree["tree_structure"], recipe.depth) for tree in model["tree_info"]]
    splits, thresholds, leaves = map(list, zip(*trees, strict=True))
    return Ranker(names, [1, 0, 0], splits, thresholds, leaves)


def calibrate(grounds: Scores, is_right: Scores) -> list[float]:
    """Return Ranker's calibration: a logistic regression of being right on its `grounds`."""
    return [round(float(weight), 4) for weight in logistic_regression(grounds, is_right)]


def _complete(root: dict[str, Any], depth: int) -> tuple[list[int], list[float], list[float]]:
    """Flatten a LightGBM tree as Ranker stores it. An early leaf is repeated down both branches."""
    splits = []
    thresholds = []
    level = [root]
    for _ in range(depth):
        splits += [node.get("split_feature", 0) for node in level]
        thresholds += [round(node.get("threshold", 0), 4) for node in level]
        level = [node.get(side, node) for node in level for side in ("left_child", "right_child")]
    return splits, thresholds, [round(leaf["leaf_value"], 4) for leaf in level]
