"""Split imported text into prose, logs, and the folds and quotations that hold them."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from itertools import groupby

from issues.text.comments import remove_comment, without_code_spans
from issues.text.fences import code_at
from issues.text.shapes import Shape, shape_of
from issues.text.split import Block, split

_MAX_DEPTH = 8
_MAX_SUMMARY_LINES = 6
# Each look at a line costs a step, or more if it is long. What is left over is shown as a log.
_MAX_STEPS = 10_000
_CHARACTERS_PER_STEP = 200

_MARK = re.compile(
    r"""
      (?P<closing></details>|\[/details\]|\[/quote\])
    | <details(?P<attributes>\ [^<>]{0,200})?>
    | \[(?P<bbcode>details|quote)(?:=(?P<title>"[^"]{0,300}"|[^\[\]]{0,300}))?(?:\ open)?\]
    """,
    re.VERBOSE | re.IGNORECASE,
)
_SUMMARY_START = re.compile(r"\s*<summary(?: [^<>]*)?>", re.IGNORECASE)
_SUMMARY_END = re.compile(r"</summary>", re.IGNORECASE)
_SPACING_TAGS = re.compile(r"(?:\s*+<(?:/?p|/?div|/?br ?/?)>)++\s*", re.IGNORECASE)
_ALERT = re.compile(r"\[![A-Z]+\]")
_QUOTE_MARK = re.compile(r" {0,3}> ?")
_QUOTED_STRUCTURE = re.compile(r"[> ]*+(?:```[^`]*$|~~~\w*$|<details|\[![A-Z]+\]$)")
# Markup that the guess would take for part of a log beside it.
_SURELY_PROSE = re.compile(
    r"[> \t]*+(?:<img |<a href=|\[?!\[|\[![A-Z]+\]$|[-*+] \[[ xX]\] "
    r"|</?(?:table|thead|tbody|tr|td|th)[ >])"
)


class Kind(Enum):
    FOLD = auto()
    QUOTE = auto()


@dataclass
class Section:
    kind: Kind
    title: str = ""  # A fold's summary, or the name of the person quoted.
    is_open: bool = False
    parts: list["Block | Section"] = field(default_factory=list)


@dataclass
class _Budget:
    steps: int = _MAX_STEPS


def outline(text: str, key_lines: Collection[int] = ()) -> list[Block | Section]:
    """Split a text into blocks and sections, which keep its line numbers.

    HTML comments are removed, unless they hold a key line.
    """
    lines = [line.rstrip("\r") for line in text.split("\n")]
    return _Reader(lines, 1, key_lines, _Budget(), _MAX_DEPTH).read()


class _Reader:
    """Reads lines in order. Having read the start of a line, it leaves the rest in its place."""

    def __init__(
        self,
        lines: list[str],
        first_line: int,
        key_lines: Collection[int],
        budget: _Budget,
        max_depth: int,
    ) -> None:
        self.lines = lines
        self.first_line = first_line
        self.key_lines = key_lines
        self.key_indexes = [number - first_line for number in key_lines]
        self.budget = budget
        self.max_depth = max_depth
        self.index = 0
        self.top_parts: list[Block | Section] = []
        self.open_sections: list[Section] = []
        self.loose_lines: list[str] = []  # Those just above, not yet sorted into prose and logs.
        self.plain_quote_end = 0

    def read(self) -> list[Block | Section]:
        while self.index < len(self.lines) and self.budget.steps > 0:
            self.budget.steps -= 1 + len(self.line) // _CHARACTERS_PER_STEP
            if not (
                self._read_quotation()
                or self._read_comment()
                or self._read_mark()
                or self._read_code()
            ):
                is_spacing = self.open_sections and _SPACING_TAGS.fullmatch(self.line)
                self.loose_lines.append("" if is_spacing else self.line)
                self.index += 1
        self._end_loose_lines()
        self.parts.extend(_trimmed(True, self.number, self.lines[self.index :]))
        return self.top_parts

    @property
    def line(self) -> str:
        return self.lines[self.index]

    @property
    def number(self) -> int:
        return self.first_line + self.index

    @property
    def parts(self) -> list[Block | Section]:
        return self.open_sections[-1].parts if self.open_sections else self.top_parts

    @property
    def depth_left(self) -> int:
        return self.max_depth - len(self.open_sections)

    def _end_loose_lines(self, last_words: str = "") -> None:
        """Sort the loose lines into blocks. `last_words` is the current line up to a mark."""
        first_line = self.number - len(self.loose_lines)
        if not _SPACING_TAGS.fullmatch(last_words):
            self.loose_lines.append(last_words)
        self.parts.extend(_guessed_blocks(first_line, self.loose_lines))
        self.loose_lines = []

    def _read_comment(self) -> bool:
        line_above = self.loose_lines[-1] if self.loose_lines else ""
        return remove_comment(self.lines, self.index, line_above, self.key_indexes)

    def _read_code(self) -> bool:
        code = code_at(self.lines, self.index)
        if code is None:
            return False
        self._end_loose_lines(code.before)
        blocks = _trimmed(True, self.number, code.lines)
        self.parts.extend(
            replace(block, is_fenced=True, language=code.language) for block in blocks
        )
        self.index += len(code.lines) - 1
        self.lines[self.index] = code.after
        return True

    def _read_quotation(self) -> bool:
        """Read a quotation that holds a fence, a fold or an alert.

        Any other is left to Markdown, or is part of a log.
        """
        if self.index < self.plain_quote_end or not self.depth_left:
            return False
        end = self.index
        quoted = []
        while end < len(self.lines) and (mark := _QUOTE_MARK.match(self.lines[end])):
            quoted.append(self.lines[end][mark.end() :])
            end += 1
        if not any(_QUOTED_STRUCTURE.match(line) for line in quoted):
            self.plain_quote_end = end
            return False
        self._end_loose_lines()
        inner = _Reader(quoted, self.number, self.key_lines, self.budget, self.depth_left - 1)
        self.parts.append(Section(Kind.QUOTE, parts=inner.read()))
        self.index = end
        return True

    def _read_mark(self) -> bool:
        mark = _MARK.search(without_code_spans(self.line))
        if not mark:
            return False
        before = self.line[: mark.start()]
        after = self.line[mark.end() :]
        if mark["closing"]:
            return self._close(_kind_of(mark), before, after)
        if not self.depth_left or not _opens_section(mark, before, after):
            return False
        self._open(mark, before, after)
        return True

    def _open(self, mark: re.Match[str], before: str, after: str) -> None:
        self._end_loose_lines(before)
        section = Section(_kind_of(mark), is_open="open" in (mark["attributes"] or ""))
        if mark["title"]:
            section.title = self.line[mark.start("title") : mark.end("title")].strip("\"'“”")
        if section.kind is Kind.QUOTE:
            # Discourse writes "name, post:3, topic:12".
            section.title = section.title.partition(", post:")[0]
        self.lines[self.index] = after
        if not mark["bbcode"]:
            section.title = self._read_summary()
        self.parts.append(section)
        self.open_sections.append(section)

    def _close(self, kind: Kind, before: str, after: str) -> bool:
        """Close the innermost section of a kind. A stray mark is dropped if it stands alone."""
        depths = [depth for depth, section in enumerate(self.open_sections) if section.kind is kind]
        if not depths and (before.strip() or after.strip()):
            return False
        self._end_loose_lines(before)
        if depths:
            del self.open_sections[depths[-1] :]
        self.lines[self.index] = after
        return True

    def _read_summary(self) -> str:
        ahead = "\n".join(self.lines[self.index : self.index + _MAX_SUMMARY_LINES])
        self.budget.steps -= len(ahead) // _CHARACTERS_PER_STEP
        start = _SUMMARY_START.match(ahead)
        if not start:
            return ""
        if end := _SUMMARY_END.search(ahead, start.end()):
            summary = ahead[start.end() : end.start()]
            position = end.end()
        else:
            summary = ahead[start.end() :].partition("\n")[0]
            position = start.end() + len(summary)
        self.index += ahead.count("\n", 0, position)
        self.lines[self.index] = ahead[position:].partition("\n")[0]
        return " ".join(summary.split())


def _kind_of(mark: re.Match[str]) -> Kind:
    return Kind.QUOTE if mark[0].lower().startswith(("[quote", "[/quote")) else Kind.FOLD


def _opens_section(mark: re.Match[str], before: str, after: str) -> bool:
    """Whether a mark is markup, unlike in "use a <details> tag" or "[details] loaded"."""
    if shape_of(before) is Shape.LOG:
        return False
    if _SUMMARY_START.match(after):
        return True
    closing = f"[/{mark['bbcode']}]" if mark["bbcode"] else "</details>"
    closes_in_line = closing.lower() in after.lower()
    is_at_start = not before.strip() or bool(_SPACING_TAGS.fullmatch(before))
    if not is_at_start:
        return bool(mark["title"]) and closes_in_line
    is_alone = not after.strip() or bool(
        _MARK.match(after.lstrip()) or _SPACING_TAGS.fullmatch(after)
    )
    return is_alone or bool(mark["title"]) or closes_in_line


def _guessed_blocks(first_line: int, lines: list[str]) -> Iterator[Block]:
    log_indexes: set[int] = set()
    # An alert's mark has the shape of a log's tag, and would draw the words below it into a log.
    for block in split("\n".join("" if _ALERT.fullmatch(line) else line for line in lines)):
        if block.is_log:
            log_indexes.update(range(block.first_line - 1, block.first_line - 1 + len(block.lines)))
    flags = [
        index in log_indexes and not _SURELY_PROSE.match(line) for index, line in enumerate(lines)
    ]
    start = 0
    for is_log, run in groupby(flags):
        end = start + len(list(run))
        yield from _trimmed(is_log, first_line + start, lines[start:end])
        start = end


def _trimmed(is_log: bool, first_line: int, lines: list[str]) -> Iterator[Block]:
    """Yield the lines as one block without blank ends, or nothing if all are blank."""
    if filled := [index for index, line in enumerate(lines) if line.strip()]:
        yield Block(is_log, first_line + filled[0], lines[filled[0] : filled[-1] + 1])
