"""How likely each suspect line is to state a cause."""

import math
import tomllib
from collections.abc import Iterator
from pathlib import Path

from kb.analysis.records import Record

_WEIGHTS: dict[str, float] = tomllib.loads(Path(__file__).with_name("weights.toml").read_text("utf-8"))
_BURST_GAP_LINES = 2
_FEWEST_WORDS = 3


def confidences(records: list[Record]) -> Iterator[float]:
    last_telling_line = None
    for record in records:
        cues = {"bias", *record.cues}
        if len(record.message.split()) < _FEWEST_WORDS:
            cues.add("terse")
        # Each caller reports a failure again, more vaguely, so within a burst the first telling line wins.
        if last_telling_line is not None and record.line - last_telling_line <= _BURST_GAP_LINES:
            cues.add("echo")
        score = sum(_WEIGHTS[cue] for cue in cues)
        if "echo" in cues or (score > 0 and "specific" in cues):
            last_telling_line = record.line
        yield 1 / (1 + math.exp(-score))
