"""Lay a post out for reading: prose as HTML, and logs as numbered lines with folds."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from html import escape
from itertools import groupby

from issues.text import imported
from issues.text.budget import Budget, OverBudgetError, has_too_many_blocks
from issues.text.highlighting import highlighted
from issues.text.markdown import Linker, own_words, to_html
from issues.text.origin import Origin
from issues.text.outline import Kind, Section, outline
from issues.text.references import REFERENCE
from issues.text.split import Block, split
from issues.text.terminal import without_escapes

_MAX_UNFOLDED_LINES = 24
_CONTEXT_LINES = 3
_MIN_FOLD_LINES = 6
_MAX_FOLD_LINES_ON_PAGE = 2_000


@dataclass(frozen=True)
class Prose:
    html: str


@dataclass(frozen=True)
class Line:
    number: int
    text: str
    is_key: bool
    html: str = ""  # Its text with colours, if it is code.


@dataclass(frozen=True)
class Stretch:
    is_folded: bool
    first: int
    length: int
    lines: list[Line]  # Empty when there are too many for a page.


@dataclass(frozen=True)
class Log:
    stretches: list[Stretch]


@dataclass(frozen=True)
class Fold:
    summary_html: str
    is_open: bool
    blocks: list["Part"]


@dataclass(frozen=True)
class Quotation:
    author: str
    blocks: list["Part"]


Part = Prose | Log | Fold | Quotation


def lay_out(
    text: str, key_lines: Collection[int] = (), linker: Linker | None = None
) -> Iterator[Prose | Log]:
    """Lay out a post. Prose that is too long or too costly for its budget is shown as a log."""
    budget = Budget(text)
    blocks = list(split(text))
    if has_too_many_blocks(text, len(blocks)):
        blocks = [_as_one_log(text)]
    for block in blocks:
        yield _lay_out_block(block, key_lines, budget, linker)


def _as_one_log(text: str) -> Block:
    return Block(is_log=True, first_line=1, lines=text.split("\n"))


def _lay_out_block(
    block: Block, key_lines: Collection[int], budget: Budget, linker: Linker | None
) -> Prose | Log:
    if not block.is_log:
        with suppress(OverBudgetError):
            return Prose(to_html("\n".join(block.lines), budget, linker))
    return Log(list(_stretches(block, key_lines, budget)))


def lay_out_imported(
    text: str, origin: Origin, key_lines: Collection[int] = (), linker: Linker | None = None
) -> list[Part]:
    """Lay out an imported post as GitHub or Discourse showed it."""
    layout = _ImportedLayout(origin, key_lines, linker, Budget(text))
    parts = list(outline(text, key_lines))
    if has_too_many_blocks(text, len(parts)):
        parts = [_as_one_log(text)]
    return [layout.lay_out(part) for part in parts]


@dataclass
class _ImportedLayout:
    origin: Origin
    key_lines: Collection[int]
    linker: Linker | None
    budget: Budget

    def lay_out(self, part: Block | Section) -> Part:
        if isinstance(part, Section):
            return self._section(part)
        if not part.is_log:
            with suppress(OverBudgetError):
                return Prose(
                    imported.to_html("\n".join(part.lines), self.origin, self.budget, self.linker)
                )
        return Log(list(_stretches(part, self.key_lines, self.budget)))

    def _section(self, section: Section) -> Fold | Quotation:
        blocks = [self.lay_out(part) for part in section.parts]
        title = section.title
        if section.kind is Kind.QUOTE:
            return Quotation(title, blocks)
        return Fold(
            self._summary_html(title), section.is_open or self._holds_key_line(section), blocks
        )

    def _summary_html(self, title: str) -> str:
        try:
            return imported.line_to_html(title, self.origin, self.budget, self.linker)
        except OverBudgetError:
            return escape(title)

    def _holds_key_line(self, part: Block | Section) -> bool:
        if isinstance(part, Section):
            return any(self._holds_key_line(inner) for inner in part.parts)
        return any(
            part.first_line <= number < part.first_line + len(part.lines)
            for number in self.key_lines
        )


def references_in(text: str) -> tuple[list[str], list[int]]:
    """Return the people and the threads that a post's own prose names, each once."""
    runs = _own_words_in(text) if any(mark in text for mark in "@＠#") else []
    found = [match for words in runs for match in REFERENCE.finditer(words)]
    names = dict.fromkeys(match["name"] for match in found if match["name"])
    numbers = dict.fromkeys(int(match["number"]) for match in found if match["number"])
    return list(names), list(numbers)


def _own_words_in(text: str) -> list[str]:
    budget = Budget(text)
    runs: list[str] = []
    for block in split(text):
        if not block.is_log:
            with suppress(OverBudgetError):
                runs.extend(own_words("\n".join(block.lines), budget))
    return runs


def _coloured(block: Block, budget: Budget) -> list[str] | None:
    if not block.language or not budget.affords_colours(sum(map(len, block.lines))):
        return None
    return highlighted([without_escapes(line).rstrip("\r") for line in block.lines], block.language)


def _stretches(block: Block, key_lines: Collection[int], budget: Budget) -> Iterator[Stretch]:
    numbers = range(block.first_line, block.first_line + len(block.lines))
    # What holds a cause is output, whatever its fence says.
    coloured = None if any(key in numbers for key in key_lines) else _coloured(block, budget)
    anchors = [numbers[0], numbers[-1], *key_lines]
    shown = {
        anchor + offset
        for anchor in anchors
        for offset in range(-_CONTEXT_LINES, _CONTEXT_LINES + 1)
    }
    is_long = len(numbers) > _MAX_UNFOLDED_LINES
    for is_foldable, group in groupby(numbers, key=lambda number: is_long and number not in shown):
        run = list(group)
        lines = []
        if len(run) <= _MAX_FOLD_LINES_ON_PAGE:
            for number in run:
                text = without_escapes(block.lines[number - block.first_line]).rstrip("\r")
                html = coloured[number - block.first_line] if coloured else ""
                lines.append(Line(number, text, number in key_lines, html))
        yield Stretch(is_foldable and len(run) >= _MIN_FOLD_LINES, run[0], len(run), lines)
