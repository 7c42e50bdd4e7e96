"""Tell what a person wrote from the issue template that they wrote it into."""

import re
from collections.abc import Iterator

from issues.text.split import split

_HEADING = re.compile(r"(#{1,6}) .*|\*\*[^*]+\*\*[:：]?")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
# A check box, a tag, a rule, an empty answer, or a line that only announces what follows.
_FURNITURE = re.compile(r"[-*] \[[ xX]\]|</?\w|[-=_*]{3}|_No response_|.*[:：]$")
_TITLE_MARKS = ("#", "##")


def is_form(text: str) -> bool:
    """Whether a text opens as a template does. A lone heading above the rest is a title."""
    first, *others = _COMMENT.sub("", text).strip().split("\n")
    if text.lstrip().startswith("<!--"):
        return True
    heading = _HEADING.fullmatch(first.strip())
    if heading is None:
        return False
    peers = (_HEADING.fullmatch(line.strip()) for line in others)
    has_peer = any(peer and peer[1] == heading[1] for peer in peers)
    return has_peer or heading[1] not in (None, *_TITLE_MARKS)


def answers_in(form: str) -> Iterator[str]:
    """Yield the lines of prose that are not the template's own."""
    for block in split(_COMMENT.sub("", form)):
        if not block.is_log:
            for line in map(str.strip, block.lines):
                if line and not (_HEADING.fullmatch(line) or _FURNITURE.match(line)):
                    yield line
