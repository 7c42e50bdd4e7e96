"""Short forms of a paste, for titles and previews."""

from issues.text.issue_forms import answers_in, is_form
from issues.text.members import is_heading
from issues.text.split import FENCE, split, starts_with_log
from issues.text.terminal import without_escapes

_TITLE_LENGTH = 120
_FORM_CHARACTERS = 4_000
_MIN_HEADLINE_BYTES = 12  # Four Chinese characters or two English words: more than a greeting.


def shorten(text: str, length: int = _TITLE_LENGTH) -> str:
    line = " ".join(without_escapes(text[: length * 10]).split())
    return line if len(line) <= length else line[: length - 1].rstrip() + "…"


def headline(text: str) -> str:
    """Return the paste's first line if it reads as a title, else ""."""
    line = _opening_line(text).lstrip("# ")
    fits = len(line) <= _TITLE_LENGTH and len(line.encode()) >= _MIN_HEADLINE_BYTES
    if not fits or line.endswith((":", "：", ",", "，")) or starts_with_log(text):
        return ""
    return "" if is_form(text[:_FORM_CHARACTERS]) else line


def first_line(text: str) -> str:
    head = text[:_FORM_CHARACTERS]
    answer = next(answers_in(head), "") if is_form(head) else ""
    return shorten(answer or _opening_line(text))


def opening_prose(text: str, most: int) -> str:
    """Return what a person wrote above a log, within the first `most` characters."""
    block = next(split(text[:most]), None)
    return "" if block is None or block.is_log else "\n".join(block.lines)


def _opening_line(text: str) -> str:
    for line in text.split("\n"):
        if line.strip() and not FENCE.match(line) and not is_heading(line):
            return line.strip()
    return text.strip()
