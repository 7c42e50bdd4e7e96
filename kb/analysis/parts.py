"""Tell a report's prose from its logs, by the reading that also lays a post out."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from issues.text.outline import Section, outline
from issues.text.shapes import Shape, shape_of
from issues.text.split import Block

_EXAMINED_CHARACTERS = 300_000
_MAX_LINES_WITHOUT_A_FENCE = 600
_FENCE = re.compile(r"^[ \t>]*```", re.MULTILINE)


@dataclass(frozen=True)
class Parts:
    """Indices of repaired lines. One that is in neither set belongs to a log with no fence."""

    prose: set[int] = field(default_factory=set)
    fenced: set[int] = field(default_factory=set)


def parts_of(text: str, lines: Sequence[tuple[int, str]]) -> Parts:
    """`lines` are the text's repaired lines, each with its number in the text."""
    head = text[:_EXAMINED_CHARACTERS]
    has_fence = _FENCE.search(head)
    if len(lines) > _MAX_LINES_WITHOUT_A_FENCE and not has_fence:
        return Parts()  # A whole log. Looking at each line's shape would double the cost.
    if has_fence or any(shape_of(line) is Shape.PROSE for _number, line in lines):
        return _parts_in(head, [number for number, _line in lines])
    # No person has laid this out, so its quoting, colours and blank lines must not count.
    plain = "\n".join(line for _number, line in lines)
    return _parts_in(plain[:_EXAMINED_CHARACTERS], range(1, len(lines) + 1))


def _parts_in(text: str, line_numbers: Sequence[int]) -> Parts:
    # What no block holds is markup: fence marks, and the comments of a template.
    prose = set(range(1, text.count("\n") + 2))
    fenced: set[int] = set()
    for block in _blocks(outline(text)):
        numbers = range(block.first_line, block.first_line + len(block.lines))
        if block.is_log:
            prose.difference_update(numbers)
        if block.is_fenced:
            fenced.update(numbers)
    return Parts(
        prose={index for index, number in enumerate(line_numbers) if number in prose},
        fenced={index for index, number in enumerate(line_numbers) if number in fenced},
    )


def _blocks(parts: Iterable[Block | Section]) -> Iterator[Block]:
    for part in parts:
        if isinstance(part, Section):
            yield from _blocks(part.parts)
        else:
            yield part
