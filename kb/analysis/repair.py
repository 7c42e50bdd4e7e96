"""Undo what terminals, CI systems, chat and JSON do to a log."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress

from issues.text.terminal import without_escapes
from kb.analysis.excerpt import Stretch

# What gets put before every line on its way from the program to the paste.
_CARRIERS = re.compile(
    r"""(?:
      >(?:\ |$|(?=>\ ))                                                 # quoting
    | (?:[^\t]{1,80}\t[^\t]{1,80}\t)? \ufeff? \[?\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?Z\]?
      (?:\ std(?:out|err)\ [FP]|\ \d\d[OE]\+?)? (?:\ |$)                # CI and container times
    | \[(?:rank|default|local_rank)\ ?\d+\]:?\ ? | \[\d+,\d+\]<std(?:out|err)>:
    | \([\w.: -]{1,60}pid=\d+[^)]{0,60}\)\ ?                            # Ray, vLLM
    | [\w.-]{1,60}[-_]\d+\ +\|\ ?                                       # Compose
    | \#\d+\ \d+\.\d+\  | \d{1,4}\.\d{1,3}\ (?=\ |[EW]:\ |[Ee]rror|ERROR)  # BuildKit
    ){1,8}""",
    re.VERBOSE | re.ASCII,
)
_WRAPPED = re.compile(r"\s*(?:(``?)(?!`)(.+)\1|(\*\*)([^*\s].*[^*\s])\3)")
_FENCE = re.compile(r"\s*(?:``|`{3,}[\w+-]*)")
_PADDING = ("␀", "\0", "\ufeff", "\u200b")
_ESCAPE = re.compile(r'\\(u[0-9a-fA-F]{4}|[nrt"\\/])')
_WINDOWS_PATH = re.compile(r"\b[A-Za-z]:\\(?![\\n])")
_LOGFMT = re.compile(r"(?:time|ts|t|timestamp|level|lvl)=\S+(?: \S+)? \w+=")
_PAIR = re.compile(r'(?<!\S)(\w+)=(?:"((?:[^"\\]|\\.)*+)"|(\S*))')
_MIN_ESCAPED_LOG_LENGTH = 160
_LEVEL_KEYS = ("level", "levelname", "severity", "lvl", "log.level", "@l")
_MESSAGE_KEYS = ("message", "msg", "log", "event", "error", "err", "detail", "text")
_ERROR_KEYS = ("error", "err", "exception")
_TRACE_KEYS = (
    "stderr",
    "stdout",
    "output",
    "exception",
    "exc_info",
    "traceback",
    "stack",
    "stacktrace",
    "stack_trace",
)


def repaired(stretches: Iterable[Stretch]) -> Iterator[tuple[int, str]]:
    """Yield each repaired line with the number of the line that it came from.

    Blank lines are dropped, which also undoes double spacing.
    """
    for stretch in stretches:
        for number, line in enumerate(_plain(stretch.text).split("\n"), stretch.first_line):
            # A lone CR redraws a progress bar or is an old line ending. Both start a new line.
            for piece in line.split("\r"):
                if not (piece := _unwrapped(piece)):
                    continue
                if (inner := _unescaped(piece)) is None:
                    yield number, piece
                else:
                    for part in map(_unwrapped, _plain(inner).splitlines()):
                        if part:
                            yield number, part


def _plain(text: str) -> str:
    for padding in _PADDING:
        text = text.replace(padding, "")
    return without_escapes(text).replace("\xa0", " ").replace("’", "'").replace("‘", "'")


def _unwrapped(line: str) -> str:
    line = line.rstrip()
    if carriers := _CARRIERS.match(line):
        line = line[carriers.end() :]
    if "`" in line or line.endswith("**"):
        if wrapped := _WRAPPED.fullmatch(line):
            line = (wrapped[2] or wrapped[4]).rstrip()
            return line[carriers.end() :] if (carriers := _CARRIERS.match(line)) else line
        if _FENCE.fullmatch(line):
            return ""
    return line


def _unescaped(line: str) -> str | None:
    """Return the text inside a line of JSON or logfmt, or a printed string, if it is one."""
    text = None
    if line.startswith('{"'):
        with suppress(ValueError, RecursionError):
            text = _structured(json.loads(line))
    elif _LOGFMT.match(line):
        text = _structured({key: quoted or bare for key, quoted, bare in _PAIR.findall(line)})
    if (
        text is None
        and line.count("\\n") > 1
        and len(line) > _MIN_ESCAPED_LOG_LENGTH
        and not _WINDOWS_PATH.search(line)
    ):
        text = _ESCAPE.sub(lambda escape: json.loads(f'"{escape[0]}"'), line.strip('"'))
    return text.encode(errors="ignore").decode() if text is not None else None


def _structured(record: Mapping[str, object]) -> str | None:
    fields = dict(_texts_in(record))
    if fields.keys().isdisjoint(_MESSAGE_KEYS + _TRACE_KEYS):
        return None
    message = ": ".join(fields[key].rstrip("\n") for key in _MESSAGE_KEYS if key in fields)
    level = next((fields[key] for key in _LEVEL_KEYS if key in fields), "")
    if message and level and "\n" not in message:
        message = f"[{level.upper()}] {message}"
    return "\n".join(filter(None, [message, *(fields.get(key) for key in _TRACE_KEYS)]))


def _texts_in(record: Mapping[str, object]) -> Iterator[tuple[str, str]]:
    """Yield a record's texts by key. An error that is an object gives its message and its trace."""
    for key, value in record.items():
        if isinstance(value, dict) and key.lower() in _ERROR_KEYS:
            for inner, text in value.items():
                if text and isinstance(text, str) and inner.lower() in ("message", *_TRACE_KEYS):
                    yield "error" if inner.lower() == "message" else "stack", text
        elif value and isinstance(value, str):
            yield key.lower(), value
