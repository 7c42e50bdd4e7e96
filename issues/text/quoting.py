"""Repeat one person's words in another's post."""

import re

from issues.text.references import REFERENCE
from issues.text.split import FENCE, split

_CODE_OR_REFERENCE = re.compile(rf"(?P<code>`[^`\n]*`)|{REFERENCE.pattern}")


def inert(text: str) -> str:
    """Return a text that mentions nobody, refers to no thread and leaves no fence open."""
    lines = text.split("\n")
    for block in split(text):
        if not block.is_log:
            for index, line in enumerate(block.lines, block.first_line - 1):
                lines[index] = _CODE_OR_REFERENCE.sub(_as_code, line)
    fences = [found[1] for found in map(FENCE.match, lines) if found]
    if len(fences) % 2:
        lines.append(fences[-1])
    return "\n".join(lines)


def _as_code(found: re.Match[str]) -> str:
    return found["code"] or f"`{found[0]}`"
