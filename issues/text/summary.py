"""Short forms of a paste, for titles and previews."""

from issues.text.split import split
from issues.text.terminal import without_escapes

_TITLE_LENGTH = 120
_SHORTEST_HEADLINE_BYTES = 12  # Four Chinese characters or two English words: more than a greeting.


def shorten(text: str, length: int = _TITLE_LENGTH) -> str:
    line = " ".join(without_escapes(text[: length * 10]).split())
    return line if len(line) <= length else line[: length - 1].rstrip() + "…"


def headline(text: str) -> str:
    """The paste's first line if it reads as a title, else nothing."""
    block = next(split(text), None)
    if block is None or block.is_log:
        return ""
    line = block.lines[0].strip().lstrip("# ")
    fits = len(line) <= _TITLE_LENGTH and len(line.encode()) >= _SHORTEST_HEADLINE_BYTES
    return line if fits and not line.endswith((":", "：", ",", "，")) else ""


def first_line(text: str) -> str:
    block = next(split(text), None)
    return shorten(block.lines[0] if block else text.strip())


def opening_prose(text: str, most: int) -> str:
    """What a person wrote above a log."""
    block = next(split(text[:most]), None)
    return "" if block is None or block.is_log else "\n".join(block.lines)
