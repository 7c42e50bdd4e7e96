"""An archive's texts are read as one log, each under a heading, as `tail` prints several files."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator

_HEADING = re.compile(r"^==> (.+) <==\r?$", re.MULTILINE)
_MAX_NAME_LENGTH = 500


def heading(name: str) -> str:
    return f"==> {name} <==\n"


def is_heading(line: str) -> bool:
    return bool(_HEADING.match(line))


def without_headings(text: str) -> str:
    """Indent a member's own lines that would pass for headings."""
    return _HEADING.sub(r" \g<0>", text) if "==> " in text else text


def split_members(text: str) -> Iterator[tuple[int, str]]:
    """Yield each member with the number of its first line, or else the whole text as one."""
    if not _HEADING.match(text):
        yield 1, text
        return
    headings = list(_HEADING.finditer(text))
    ends = [*(found.start() for found in headings[1:]), len(text)]
    line = 1
    for found, end in zip(headings, ends, strict=True):
        member = text[found.end() + 1 : end]
        yield line + 1, member
        line += 1 + member.count("\n")


class Members:
    """Which member each line of a log belongs to. A log without an opening heading has none."""

    def __init__(self, blocks: Iterable[str]) -> None:
        self.heading_lines: list[int] = []
        self.names: list[str] = []
        line = 1
        for block in blocks:
            if not self.names and not _HEADING.match(block):
                return
            position = 0
            for found in _HEADING.finditer(block):
                line += block.count("\n", position, found.start())
                position = found.start()
                self.heading_lines.append(line)
                self.names.append(found[1])
            line += block.count("\n", position)

    def place_of(self, line: int) -> tuple[str, int | None]:
        """Return the name of a line's member, and the line's number within it."""
        index = bisect_right(self.heading_lines, line) - 1
        if index < 0 or self.heading_lines[index] == line:
            return "", None
        name = self.names[index]
        if len(name) > _MAX_NAME_LENGTH:
            return "", None
        return name, line - self.heading_lines[index]
