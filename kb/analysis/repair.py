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
    | \ {2,}[|+]\ (?=                                                   # Python's exception groups
        \ \ File\ " | (?:Exception\ Group\ )?Traceback | [\w.]{1,200}(?:Error|Exception|Group)\b)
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
    fields = _texts_in(record)
    errors = [
        _texts_in(value)
        for key, value in record.items()
        if key.lower() in _ERROR_KEYS and isinstance(value, dict)
    ]
    messages = _values(fields, _MESSAGE_KEYS)
    traces = _values(fields, _TRACE_KEYS)
    for error in errors:
        if "message" in error:
            messages += _values(error, ("type", "message"))
        traces += _values(error, _TRACE_KEYS)
    if not messages and not traces:
        return None
    message = ": ".join(one.rstrip("\n") for one in messages)
    # An API's error body has no level.
    implied_level = "error" if any("message" in error for error in errors) else ""
    level = next(iter(_values(fields, _LEVEL_KEYS)), implied_level)
    if message and level and "\n" not in message:
        message = f"[{level.upper()}] {message}"
    return "\n".join(filter(None, [message, *traces]))


def _texts_in(record: Mapping[str, object]) -> dict[str, str]:
    return {key.lower(): value for key, value in record.items() if isinstance(value, str) and value}


def _values(fields: Mapping[str, str], keys: Iterable[str]) -> list[str]:
    return [fields[key] for key in keys if key in fields]
