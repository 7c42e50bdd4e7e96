"""How grave a single line is, for the log viewer."""

from collections.abc import Callable
from enum import IntEnum
from functools import lru_cache

from issues.text.terminal import without_escapes
from kb.analysis.cues import ERROR_FORMS, Cue
from kb.analysis.grammar import Grammar

_EXAMINED_BYTES = 300
_ONE_DIGIT = bytes.maketrans(b"023456789", b"111111111")


class Level(IntEnum):
    OTHER = 0
    WARNING = 1
    ERROR = 2


def level_reader(grammar: Grammar) -> Callable[[bytes], Level]:
    @lru_cache(maxsize=10_000)
    def of_shape(shape: bytes) -> Level:
        line = without_escapes(shape.decode(errors="ignore")).encode()
        end = prefix.end() if (prefix := grammar.prefix.match(line)) else 0
        stated = set(grammar.prefix_cues.labels(line[:end]))
        shown = set(grammar.cues_in(line[end:].strip()))
        if Cue.ERROR_LEVEL in stated:
            return Level.ERROR
        if Cue.WARNING_LEVEL in stated:
            return Level.WARNING
        if shown.intersection([*ERROR_FORMS, Cue.WRAPPER_CODE]) and Cue.QUIET_LEVEL not in stated:
            return Level.ERROR
        return Level.WARNING if Cue.WARNING in shown else Level.OTHER

    # Most lines of a long log differ in digits alone, so they share one answer.
    return lambda line: of_shape(line[:_EXAMINED_BYTES].translate(_ONE_DIGIT))
