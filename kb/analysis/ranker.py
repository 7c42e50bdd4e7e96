"""Small decision trees, stored as data, that correct each candidate's prior score."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from kb.analysis.features import Candidates
from kb.analysis.log import Scores

MODEL_FILE = Path(__file__).with_name("ranker.json")
_MAX_LEAD = 4


@dataclass(frozen=True)
class Ranker:
    """A sum of decision trees.

    Every tree is complete and listed level by level, so node n has children 2n + 1 and 2n + 2.
    """

    features: list[str]
    # The log-odds of being right: a weight for each of `grounds`.
    calibration: list[float]
    splits: list[list[int]]
    thresholds: list[list[float]]
    leaves: list[list[float]]

    @classmethod
    def load(cls) -> Self:
        return cls(**json.loads(MODEL_FILE.read_text("utf-8")))

    def scores(self, candidates: Candidates) -> Scores:
        splits, thresholds, leaves = self._arrays
        columns = {name: column for column, name in enumerate(candidates.names)}
        table = candidates.features[:, [columns[name] for name in self.features]]
        # Flat indices, which NumPy follows several times faster than pairs.
        rows = np.arange(len(table))[:, None] * table.shape[1]
        trees = np.arange(len(leaves))
        values = table.ravel()
        roots = trees * splits.shape[1]
        nodes = np.zeros((len(table), len(leaves)), np.intp)
        for _level in range(splits.shape[1].bit_length()):
            here = roots + nodes
            goes_right = values.take(rows + splits.take(here)) > thresholds.take(here)
            nodes = 2 * nodes + np.where(goes_right, 2, 1)
        corrections: Scores = leaves[trees, nodes - splits.shape[1]].sum(axis=1)
        return candidates.priors + corrections

    def confidences(self, candidates: Candidates) -> Scores:
        odds: Scores = np.exp(self.grounds(candidates) @ self.calibration)
        return odds / (1 + odds)

    def grounds(self, candidates: Candidates) -> Scores:
        """Return what confidence rests on: each line's score, its lead over its rivals, and a 1."""
        scores = self.scores(candidates)
        rivals = scores[candidates.templates != candidates.templates[scores.argmax()]]
        leads = np.clip(scores - rivals.max(initial=-np.inf), 0, _MAX_LEAD)
        return np.column_stack((scores, leads, np.ones(len(scores))))

    @cached_property
    def _arrays(self) -> tuple[NDArray[np.intp], Scores, Scores]:
        return np.array(self.splits), np.array(self.thresholds), np.array(self.leaves)
