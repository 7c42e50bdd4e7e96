"""Tell a program's complaint from a person's sentence and from ordinary output, by its words."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from kb.analysis.clues import (
    Clues,
    Weights,
    add_clues,
    load_weights,
    opening_of,
    stems_of,
    weigh,
    with_pairs,
)

VOICE_FILE = Path(__file__).with_name("voice.npz")

_LETTERS = re.compile(r"[^\W\d]+")
_DIGITS = re.compile(r"\d+")
_SHAPE_STRENGTH = 0.6


@dataclass(frozen=True)
class Voice:
    weights: Weights

    @classmethod
    def load(cls) -> Self:
        return cls(load_weights(VOICE_FILE))

    def error_likeness(self, message: bytes) -> float:
        """Return the log-odds that the message is an error message."""
        return float(weigh(voice_clues(message), self.weights))


def voice_clues(message: bytes) -> Clues:
    # "libfoo.so.1: not found" has the shape "a.a.0: a a".
    shapes = _DIGITS.sub("0", _LETTERS.sub("a", opening_of(message))).split()
    clues: Clues = {}
    add_clues(clues, ["always"], 1)
    add_clues(clues, with_pairs(["^", *stems_of(message), "$"]), 1)
    add_clues(clues, [f"shape {one}" for one in with_pairs(["^", *shapes, "$"])], _SHAPE_STRENGTH)
    return clues
