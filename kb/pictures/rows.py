"""Rebuild a terminal's lines from the boxes of text that were found in a picture of it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median
from unicodedata import east_asian_width

# Distances are in character cells. A box is drawn a little outside its text.
_WRAP_SLACK = 1.7
_MAX_MARGIN = 5
_MIN_WRAP_WIDTH = 40
_MIN_GAP = 0.3
_SPACE_AT_WRAP = 0.6
_OPENING = re.compile(
    r"\[[A-Z0]{4,7}\]|\d{4}-\d\d-\d\d|Traceback |File \"|\w+(?:Error|Exception): "
)


@dataclass(frozen=True)
class Box:
    text: str
    left: float
    top: float
    right: float
    bottom: float

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2


def text_from(boxes: Sequence[Box], picture_width: int) -> str:
    if not boxes:
        return ""
    longest = sorted(boxes, key=lambda box: -len(box.text))[:10]
    cell = median((box.right - box.left) / _cells(box.text) for box in longest)
    rows = [_joined(row, cell) for row in _in_rows(boxes)]
    left = min(row.left for row in rows)
    right = max(row.right for row in rows)
    is_wide = right - left >= _MIN_WRAP_WIDTH * cell
    may_wrap = is_wide and picture_width - right <= max(_MAX_MARGIN * cell, left + 2 * cell)

    def indent(row: Box) -> str:
        return " " * round((row.left - left) / cell)

    pieces = [indent(rows[0]), rows[0].text]
    for above, row in pairwise(rows):
        room = (right - above.right) / cell
        starts_anew = len(indent(row)) > 1 or _OPENING.match(row.text)
        if may_wrap and room <= _WRAP_SLACK and not starts_anew:
            has_space = room > _SPACE_AT_WRAP and _cells(row.text[0]) == 1
            pieces += [" " if has_space or indent(row) else "", row.text]
        else:
            pieces += ["\n", indent(row), row.text]
    return "".join(pieces) + "\n"


def _in_rows(boxes: Iterable[Box]) -> list[list[Box]]:
    rows: list[list[Box]] = []
    for box in sorted(boxes, key=lambda box: box.middle):
        first = rows[-1][0] if rows else None
        if first and box.middle - first.middle < (first.bottom - first.top) / 2:
            rows[-1].append(box)
        else:
            rows.append([box])
    return rows


def _joined(row: list[Box], cell: float) -> Box:
    boxes = sorted(row, key=lambda box: box.left)
    text = boxes[0].text
    for before, box in pairwise(boxes):
        text += " " * max(round((box.left - before.right) / cell + _MIN_GAP), 1) + box.text
    return Box(text, boxes[0].left, boxes[0].top, boxes[-1].right, boxes[0].bottom)


def _cells(text: str) -> int:
    return sum(2 if east_asian_width(character) in "WF" else 1 for character in text)
