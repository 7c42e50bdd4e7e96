"""Learn what a logger puts before its lines from the lines themselves, where no pack knows it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from issues.text.patterns import Regex, any_of, regex

_SAMPLED_LINES = 300
_MAX_FIELDS = 10
_MAX_NAMES = 2  # Such as a host's and a program's. More words than that are a message.
_MIN_LINES = 3
_MIN_SHARE = 0.8  # Of the lines that begin with the fields before it.
_MAX_STAMPS = 12
_MAX_LEAD_BYTES = 120
_DIGITS = b"0123456789"

_LEVEL = r"(?:TRACE|DEBUG|INFO|NOTICE|WARN|WARNING|ERROR|FATAL|CRITICAL)"
_BRACKETED = r"(?:\[[^\[\]]{0,80}\]|\{[^{} ]{0,80}\}|<\w{1,20}>):?"
_TIME = r"\d[\d.,:/TZ+-]+[\dZ:]"
_POSITION = r"[\w./-]+:\d+\]"
_MONTH_AND_DAY = r"[A-Z][a-z]{2} +\d\d?"
_SEPARATOR = r"[|-]"
# The kinds of field that vary from line to line. Any other field must repeat word for word.
_KINDS = [_BRACKETED, _LEVEL, _MONTH_AND_DAY, _TIME, _POSITION, _SEPARATOR]
_FIELD = re.compile(
    " *(?:" + "".join(f"({kind})(?= |$)|" for kind in _KINDS) + r"(\S{1,80}))", re.ASCII
)
_CLOCK = re.compile(r"\d:\d\d:\d\d")
_TAG = re.compile(r"\[[a-zA-Z][^\[\]]*[a-z\d]\]:?")  # Unlike "[ 45%]" and "[  FAILED  ]".
_BEFORE_A_FRAME = re.compile(rb'(\S.*?) {3}File "[^"]+", line \d')


def learn_stamps(lines: Sequence[bytes]) -> Regex | None:
    """Return a pattern for the beginnings that many of these lines share, if there are any."""
    stamps = [*_repeated_fields(lines), *_leads_of_frames(lines)]
    if not stamps:
        return None
    longest_first = sorted(dict.fromkeys(stamps), key=len, reverse=True)[:_MAX_STAMPS]
    return regex(rf"{any_of(longest_first)}(?: |$)")


def _repeated_fields(lines: Sequence[bytes]) -> Iterator[str]:
    step = len(lines) // _SAMPLED_LINES + 1
    distinct = {line.translate(None, _DIGITS): line for line in lines[::step]}
    counts: Counter[tuple[str, ...]] = Counter()
    for line in distinct.values():
        fields = _fields(line[: 2 * _MAX_LEAD_BYTES].decode(errors="ignore"))
        counts.update(fields[:length] for length in range(1, len(fields) + 1))
    for fields, count in counts.items():
        is_usual = count >= _MIN_LINES and count >= _MIN_SHARE * counts.get(fields[:-1], 0)
        if is_usual and _may_be_a_stamp(fields):
            yield " *".join(fields)


def _may_be_a_stamp(fields: tuple[str, ...]) -> bool:
    names = [field for field in fields if field not in _KINDS]
    # A word that all lines share may well begin their message, so a stamp never ends in one.
    return len(fields) == 1 or (fields[-1] in _KINDS and len(names) <= _MAX_NAMES)


def _fields(line: str) -> tuple[str, ...]:
    """Return a pattern for each field that a stamped line begins with."""
    if not _CLOCK.search(line, 0, 50):
        tag = _TAG.match(line)
        return (_literal(tag[0]),) if tag else ()
    fields = []
    for found, _count in zip(_FIELD.finditer(line), range(_MAX_FIELDS), strict=False):
        kind = (found.lastindex or 0) - 1
        fields.append(_KINDS[kind] if kind < len(_KINDS) else _literal(found[kind + 1]))
    return tuple(fields) if fields[0] in _KINDS else ()


def _leads_of_frames(lines: Sequence[bytes]) -> Iterator[str]:
    """Python indents a frame by two spaces, so whatever stands before those was added."""
    for line in lines:
        found = b'   File "' in line and _BEFORE_A_FRAME.match(line, 0, 4 * _MAX_LEAD_BYTES)
        if found and len(found[1]) <= _MAX_LEAD_BYTES and found[1].isascii():
            yield _literal(found[1].decode())


def _literal(text: str) -> str:
    """Return a pattern for the text with any numbers in it."""
    return re.sub(r"\d+", r"\\d+", re.escape(text))
