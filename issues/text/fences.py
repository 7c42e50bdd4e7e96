"""Find the code blocks of imported text: fences, however loosely typed, and `<pre>`."""

import html
import re
from dataclasses import dataclass

_BACKTICK_OPENING = re.compile(
    r"(?P<lead>[ \t]*+(?:(?:[-*+]|[0-9]{1,3}[.)]) ++)?|[^`]*:[ ]?)(?P<marks>`{3,}+)(?P<info>[^`]*)"
)
# Compilers underline with tildes, so only a short run near the margin is a fence.
_TILDE_OPENING = re.compile(r" {0,3}(?P<marks>~{3,4}+) ?+[\w+#.-]*+\s*")
_LANGUAGE = re.compile(r"[\w+#.-]*")
_FOLD_END = re.compile(r"</details>$|\[/(?:details|quote)\]$", re.IGNORECASE)
_PRE_START = re.compile(r"\s*<pre(?: [^<>]*)?>", re.IGNORECASE)
_PRE_TAG = re.compile(r"<pre[ >]|(?P<end></pre>)", re.IGNORECASE)
# What a terminal's "Copy as HTML" adds. Any other tag was typed as content.
_STYLING = re.compile(
    r"</?(?:b|code)>|</(?:font|span)>|<(?:font|span|code) \w+=[^<>]*>", re.IGNORECASE
)
_ENTITY = re.compile(r"&(?:lt|gt|amp|quot|apos|nbsp|#[0-9]{2,6}|#x[0-9a-fA-F]{2,5});")


@dataclass(frozen=True)
class Code:
    before: str  # The text on its first line that is not part of it.
    lines: list[str]  # One for each line it touches; blank where that line has only marks.
    after: str  # The same as `before`, for its last line.
    language: str = ""


def code_at(lines: list[str], start: int) -> Code | None:
    return _in_backticks(lines, start) or _in_tildes(lines, start) or _preformatted(lines, start)


def text_of_html_code(content: str) -> str:
    """Return what a browser shows of the text between `<pre>` or `<code>` tags."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), _STYLING.sub("", content))


def _in_backticks(lines: list[str], start: int) -> Code | None:
    opening = _BACKTICK_OPENING.fullmatch(lines[start])
    if not opening:
        return None
    lead = opening["lead"]
    info = opening["info"]
    # GitHub drops whatever follows the marks, though it is often the log's first line.
    names_language = _LANGUAGE.fullmatch(info.strip())
    language = info.strip() if names_language else ""
    content = ["" if names_language else info]
    indent = "" if ":" in lead else " " * len(lead)
    for index in range(start + 1, len(lines)):
        line = lines[index].removeprefix(indent)
        if closing := _closing(line, opening["marks"]):
            last_line, after = closing
            return Code(lead, [*content, last_line], after, language)
        content.append(line)
    return Code(lead, content, "", language)


def _in_tildes(lines: list[str], start: int) -> Code | None:
    """Read a block fenced by tildes, only if it is closed: people also draw rules with them."""
    opening = _TILDE_OPENING.fullmatch(lines[start])
    if not opening:
        return None
    for index in range(start + 1, len(lines)):
        if _TILDE_OPENING.fullmatch(lines[index]):
            is_closing = lines[index].strip() == opening["marks"]
            return Code("", ["", *lines[start + 1 : index], ""], "") if is_closing else None
    return None


def _closing(line: str, marks: str) -> tuple[str, str] | None:
    """Return the text before and after the marks, if the line closes the fence."""
    if marks not in line:
        return None
    before, _marks, after = line.partition(marks)
    after = after.lstrip("`").strip()
    if after and not _FOLD_END.match(after):
        return None
    # A quoted or commented fence within the code does not close it.
    is_only_prefix = not before.strip(" \t>#+-|/")
    if before.strip() and is_only_prefix:
        return None
    return before, after


def _preformatted(lines: list[str], start: int) -> Code | None:
    opening = _PRE_START.match(lines[start])
    if not opening:
        return None
    content = []
    for index in range(start, len(lines)):
        line = lines[index][opening.end() :] if index == start else lines[index]
        if tag := _PRE_TAG.search(line):
            if not tag["end"]:
                return None
            content.append(line[: tag.start()])
            return Code("", [text_of_html_code(text) for text in content], line[tag.end() :])
        content.append(line)
    return None
