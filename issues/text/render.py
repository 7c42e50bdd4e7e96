"""Lay a post out for reading: prose as HTML, logs as numbered lines with the dull stretches folded."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import groupby

from issues.text.markdown import to_html
from issues.text.split import Block, split
from issues.text.terminal import without_escapes

_MOST_MARKDOWN_CHARACTERS = 50_000
_LONGEST_UNFOLDED_LOG = 24
_CONTEXT_LINES = 3
_SHORTEST_FOLD = 6
_LONGEST_FOLD_ON_PAGE = 2_000


@dataclass(frozen=True)
class Prose:
    html: str


@dataclass(frozen=True)
class Line:
    number: int
    text: str
    is_key: bool


@dataclass(frozen=True)
class Stretch:
    is_folded: bool
    length: int
    lines: list[Line]  # Empty when there are too many for a page.


@dataclass(frozen=True)
class Log:
    stretches: list[Stretch]


def lay_out(text: str, key_lines: Collection[int] = ()) -> Iterator[Prose | Log]:
    budget = _MOST_MARKDOWN_CHARACTERS
    for block in split(text):
        prose = "" if block.is_log else "\n".join(block.lines)
        if block.is_log or len(prose) > budget:
            yield Log(list(_stretches(block, key_lines)))
        else:
            budget -= len(prose)
            yield Prose(to_html(prose))


def _stretches(block: Block, key_lines: Collection[int]) -> Iterator[Stretch]:
    numbers = range(block.first_line, block.first_line + len(block.lines))
    anchors = [numbers[0], numbers[-1], *key_lines]
    shown = {anchor + offset for anchor in anchors for offset in range(-_CONTEXT_LINES, _CONTEXT_LINES + 1)}
    is_long = len(numbers) > _LONGEST_UNFOLDED_LOG
    for is_dull, group in groupby(numbers, key=lambda number: is_long and number not in shown):
        run = list(group)
        lines = [
            Line(number, without_escapes(block.lines[number - block.first_line]).rstrip("\r"), number in key_lines)
            for number in (run if len(run) <= _LONGEST_FOLD_ON_PAGE else [])
        ]
        yield Stretch(is_dull and len(run) >= _SHORTEST_FOLD, len(run), lines)
