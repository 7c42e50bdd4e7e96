"""Split a line that holds several records.

That happens when a page drops the line breaks, or when prose runs into a log.
"""

import re
from collections.abc import Iterator, Sized

from kb.analysis.grammar import Grammar

_FLATTENED_BYTES = 200
_MAX_LINES_OF_A_FLAT_TEXT = 3
_MAX_RECORD_BYTES = 1_000
_LABEL = re.compile(rb"[A-Za-z ]{1,15}: ")  # "Caused by: " belongs with what follows.


def is_flat(lines: Sized) -> bool:
    """Whether a text has so few lines that it may have lost its line breaks."""
    return len(lines) <= _MAX_LINES_OF_A_FLAT_TEXT


def unflattened(text: str, grammar: Grammar, *, is_flat: bool) -> list[bytes]:
    line = text.encode()
    may_be_mixed = is_flat or not line.isascii() or b" I " in line or line.startswith(b"I ")
    if len(line) <= _FLATTENED_BYTES and not may_be_mixed:
        return [line]
    records = list(_records(line, grammar))
    # Among many whole lines, one break is more likely a message that quotes another.
    if len(records) > 2 or len(line) > _MAX_RECORD_BYTES or (may_be_mixed and len(records) > 1):
        return [part for record in records for part in _bounded(record) if part]
    return [line]


def _records(line: bytes, grammar: Grammar) -> Iterator[bytes]:
    start = 0
    while start < len(line):
        # A prefix is made of things that could each start a record, so it is stepped over.
        prefix = grammar.prefix.match(line, start, start + _MAX_RECORD_BYTES)
        message = prefix.end() if prefix else start
        label = _LABEL.match(line, message)
        found = grammar.record_break.search(line, label.end() if label else message)
        end = max(map(found.start, range(1, len(found.groups()) + 1))) if found else len(line)
        end = max(end, start + 1)
        yield line[start:end].strip()
        start = end + 1 if line[end : end + 1] == b" " else end


def _bounded(record: bytes) -> Iterator[bytes]:
    start = 0
    while len(record) - start > _MAX_RECORD_BYTES:
        limit = start + _MAX_RECORD_BYTES
        middle = start + _MAX_RECORD_BYTES // 2
        end = (
            record.rfind(b". ", middle, limit) + 1 or record.rfind(b" ", middle, limit) + 1 or limit
        )
        yield record[start:end].strip()
        start = end
    yield record[start:].strip()
