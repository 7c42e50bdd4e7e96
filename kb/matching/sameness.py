"""The probability that two reports have one cause: a logistic regression on their evidence."""

import json
import math
import zlib
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from kb.matching.evidence import AGREEMENT, OTHER_SUBJECT, SYMPTOM_ELSEWHERE, Evidence

SAMENESS_FILE = Path(__file__).with_name("sameness.json")
INTERCEPT = "intercept"
# The least probability that is called "same". docs/matching.md gives its precision.
SAME = 0.5
UNSURE = SAME - 0.01
_MIN_AGREEMENT = 0.3

Weights = Mapping[str, float]


@cache
def shipped_sameness() -> Weights:
    return dict(json.loads(SAMENESS_FILE.read_text()))


@cache
def shipped_version() -> str:
    return f"{zlib.crc32(SAMENESS_FILE.read_bytes()):08x}"


def probability_of(evidence: Evidence, weights: Weights) -> float:
    log_odds = sum(weights.get(name, 0) * value for name, value in evidence.items())
    probability = (1 + math.tanh((weights[INTERCEPT] + log_odds) / 2)) / 2
    return round(probability if _may_be_same(evidence) else min(probability, UNSURE), 3)


def _may_be_same(evidence: Evidence) -> bool:
    """Whether a person can see that two lines agree, and that they are about one thing."""
    if evidence.get(AGREEMENT, 0) < _MIN_AGREEMENT or evidence.get(OTHER_SUBJECT):
        return False
    # A symptom has many causes, so it proves nothing on another chip and another version.
    return not all(evidence.get(name) for name in SYMPTOM_ELSEWHERE)
