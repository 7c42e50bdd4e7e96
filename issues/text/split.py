"""Split a paste into prose and logs. People rarely fence their logs, so fences are optional."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from issues.text.shapes import Shape, shape_of

# Past this line a paste is surely a log, and asking line by line would only slow the page.
_MAX_LINES_EXAMINED = 5_000
_LAST_WORDS = ("失败", "错误", "异常", "超时")  # A failed program ends its log with one.
FENCE = re.compile(r"\s*(`{3,})([\w+#.-]*)\s*$")


@dataclass(frozen=True)
class Block:
    is_log: bool
    first_line: int  # Counted from 1 in the whole text.
    lines: list[str]
    is_fenced: bool = False
    language: str = ""  # As its fence names it.


def split(text: str) -> Iterator[Block]:
    """Yield a text's blocks in order, without fence marks or the blank lines between blocks."""
    lines = text.split("\n")
    number = 1
    for is_log, run in groupby(_log_flags(lines)):
        length = len(list(run))
        filled = [index for index in range(number - 1, number - 1 + length) if lines[index].strip()]
        if is_log is not None and filled:
            fence = FENCE.match(lines[number - 2]) if number > 1 else None
            content = lines[filled[0] : filled[-1] + 1]
            yield Block(is_log, filled[0] + 1, content, language=fence[2] if fence else "")
        number += length


def starts_with_log(text: str) -> bool:
    """Whether a text's first block is a log."""
    # Most texts open with a sentence, which spares looking at the other lines.
    if shape_of(text.lstrip().partition("\n")[0]) in (Shape.PROSE, Shape.SENTENCE, Shape.CHINESE):
        return False
    return next((block.is_log for block in split(text)), False)


def _log_flags(lines: list[str]) -> list[bool | None]:
    """Return whether each line is part of a log, with None for a fence mark."""
    flags: list[bool | None] = []
    unfenced: list[str] = []
    opening = ""
    for line in lines[:_MAX_LINES_EXAMINED]:
        fence = FENCE.match(line)
        if fence and not opening:
            flags += [*_guess(unfenced), None]
            unfenced = []
            opening = fence[1]
        elif fence and fence[1].startswith(opening) and not fence[2]:
            flags.append(None)
            opening = ""
        elif opening:
            flags.append(True)
        else:
            unfenced.append(line)
    flags += _guess(unfenced)
    return flags + [True] * (len(lines) - len(flags))


def _guess(lines: list[str]) -> list[bool]:
    """Guess whether each line is part of a log. One of unclear shape goes with its neighbours."""
    shapes = [shape_of(line) for line in lines]
    ahead = _shapes_ahead(shapes)
    flags: list[bool] = []
    in_log = False
    for index, (line, shape) in enumerate(zip(lines, shapes, strict=True)):
        touches_previous = index > 0 and shapes[index - 1] is not Shape.BLANK
        log_follows, log_touches = ahead[index]
        if shape in (Shape.LOG, Shape.PROSE):
            in_log = shape is Shape.LOG
        elif shape is Shape.CHINESE:
            in_log = (
                in_log and touches_previous and (log_touches or line.rstrip().endswith(_LAST_WORDS))
            )
        elif shape is Shape.COMMENT:
            in_log = log_touches or (in_log and touches_previous)
        elif shape is Shape.SENTENCE:
            double_spaced = index > 2 and shapes[index - 3] is Shape.BLANK and flags[index - 3]
            goes_on = double_spaced and log_follows and not line.rstrip().endswith(":")
            in_log = in_log and (touches_previous or goes_on)
        elif shape is Shape.UNSURE:
            leads_in = log_touches and not line.rstrip().endswith(":")
            indented = line.startswith(("    ", "\t"))
            in_log = leads_in or indented or (in_log and (touches_previous or log_follows))
        flags.append(in_log)
    return flags


def _shapes_ahead(shapes: list[Shape]) -> list[tuple[bool, bool]]:
    """For each line: is the next clear line a log line, and do only unsure lines stand between?"""
    ahead = []
    follows = touches = False
    for shape in reversed(shapes):
        ahead.append((follows, touches))
        if shape in (Shape.LOG, Shape.PROSE):
            follows = touches = shape is Shape.LOG
        elif shape is Shape.CHINESE:
            follows = False
        elif shape not in (Shape.UNSURE, Shape.COMMENT):
            touches = False
    return ahead[::-1]
