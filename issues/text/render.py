"""Lay a post out for reading: prose as HTML, logs as numbered lines with the dull stretches folded."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import groupby

from issues.text.markdown import Linker, own_words, to_html
from issues.text.references import REFERENCE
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
    first: int
    length: int
    lines: list[Line]  # Empty when there are too many for a page.


@dataclass(frozen=True)
class Log:
    stretches: list[Stretch]


def lay_out(text: str, key_lines: Collection[int] = (), linker: Linker | None = None) -> Iterator[Prose | Log]:
    for block, prose in _blocks(text):
        yield Prose(to_html(prose, linker)) if prose else Log(list(_stretches(block, key_lines)))


def references_in(text: str) -> tuple[list[str], list[int]]:
    """The people and threads that a post's own prose names, each once."""
    blocks = _blocks(text) if "@" in text or "#" in text else ()
    found = [match for _block, prose in blocks for words in own_words(prose) for match in REFERENCE.finditer(words)]
    names = dict.fromkeys(match["name"] for match in found if match["name"])
    return list(names), list(dict.fromkeys(int(match["number"]) for match in found if match["number"]))


def _blocks(text: str) -> Iterator[tuple[Block, str]]:
    """Each block with its prose, which is empty for one shown as a log."""
    budget = _MOST_MARKDOWN_CHARACTERS
    for block in split(text):
        prose = "" if block.is_log else "\n".join(block.lines)
        prose = prose if len(prose) <= budget else ""
        budget -= len(prose)
        yield block, prose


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
        yield Stretch(is_dull and len(run) >= _SHORTEST_FOLD, run[0], len(run), lines)
