"""Split samples for cross-validation, so that none is judged by a model that saw its like."""

import hashlib
from collections.abc import Iterator
from typing import NamedTuple

from scipy.cluster.hierarchy import DisjointSet

from kb.analysis.describe import wording
from kb.analysis.signature import signature_of
from kb.analysis.training.samples import Sample

FOLDS = 5


class Fold(NamedTuple):
    training: list[Sample]
    held_out: list[Sample]


def folds_of(samples: list[Sample]) -> Iterator[Fold]:
    """Keep together the samples of one project or group, and the reports with one cause line."""
    kin = DisjointSet(sample.group for sample in samples)
    first_group: dict[str, str] = {}
    for sample in samples:
        if sample.is_report and sample.cause_index is not None:
            signature = signature_of(wording(sample.log, sample.cause_index))
            kin.merge(sample.group, first_group.setdefault(signature, sample.group))
    families = sorted(
        kin.subsets(), key=lambda groups: hashlib.sha256(min(groups).encode()).digest()
    )
    for number in range(min(FOLDS, len(families))):
        held = set().union(*families[number::FOLDS])
        yield Fold(
            [sample for sample in samples if sample.group not in held],
            [sample for sample in samples if sample.group in held],
        )
