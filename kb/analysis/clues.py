"""A message's words as hashed buckets. A model that weighs these holds nobody's text."""

import re
import zlib
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

BUCKETS = 2**14

Clues = dict[int, float]  # Strength by bucket.
Weights = NDArray[np.float16]  # A row for each bucket.

_EXAMINED_BYTES = 400
_FOLDERS = re.compile(r"(?<![\w.~+-])(?:[\w.~+-]*+[/\\]){2,}")
_WORDS = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])|[\u3400-\u9fff]")
_STEM_LENGTH = 6


def load_weights(path: Path) -> Weights:
    with np.load(path) as stored:
        weights: Weights = stored["weights"]
    return weights


def opening_of(message: bytes) -> str:
    return message[:_EXAMINED_BYTES].decode(errors="ignore").strip()


def stems_of(message: bytes) -> list[str]:
    words = _WORDS.findall(_FOLDERS.sub(" ", opening_of(message)))
    return [word[:_STEM_LENGTH].lower() for word in words]


def with_pairs(words: Sequence[str]) -> list[str]:
    return [*words, *map(" ".join, pairwise(words))]


def add_clues(clues: Clues, names: Sequence[str], strength: float) -> None:
    """Add names that together have this strength, however many they are."""
    distinct = set(names)
    for name in distinct:
        bucket = zlib.crc32(name.encode()) % BUCKETS
        clues[bucket] = clues.get(bucket, 0) + strength / len(distinct) ** 0.5


def weigh(clues: Clues, weights: Weights) -> NDArray[np.float64]:
    scores: NDArray[np.float64] = np.array(list(clues.values())) @ weights[list(clues)]
    return scores
