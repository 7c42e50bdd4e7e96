"""Pick out the lines that might state a failure, and part each message from its logger's trimmings."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from issues.text.shapes import Shape, shape_of
from issues.text.terminal import without_escapes
from kb.analysis.grammar import Grammar

_FLATTENED_LENGTH = 600
_LONGEST_RECORD = 2_000
_MOST_RECORDS = 2_000
_TROUBLE = re.compile(
    r"err|fail|fatal|panic|exception|critical|abort|fault|denied|refused|invalid|unable|unsupport|undefined|missing"
    r"|mismatch|timed? ?out|out of|no such|not |n't |killed|warn|\b[ef]\b|\be[a-z]?\d{4}|错误|失败|异常"
)
_ERROR_LEVEL = re.compile(r"(?i:\b(?:error|err|fatal|critical|exception)\b)|\b[EF](?:\b|\d{3,4}\b)|\bE\w\d{4}\b")
_WARNING_LEVEL = re.compile(r"(?i:\bwarn(?:ing)?\b)|\bW(?:\b|\d{3,4}\b)")
_QUIET_LEVEL = re.compile(r"(?i:\b(?:info|debug|trace|event)\b)|\b[IDV](?:\b|\d{3,4}\b)")
_DIGITS = re.compile(r"\d+")


@dataclass(frozen=True)
class Record:
    line: int
    prefix: str
    message: str
    cues: frozenset[str]


def suspect_records(lines: list[str], grammar: Grammar) -> list[Record]:
    records: list[Record] = []
    seen: set[str] = set()
    for number, line in enumerate(lines, start=1):
        if not _TROUBLE.search(line.lower()):
            continue
        for piece in _unflattened(without_escapes(line), grammar):
            repeat_key = _DIGITS.sub("", piece)
            if repeat_key not in seen and _TROUBLE.search(piece.lower()):
                seen.add(repeat_key)
                records.append(_record(number, piece[:_LONGEST_RECORD].rstrip(), grammar))
            if len(records) == _MOST_RECORDS:
                return records
    return records


def _unflattened(line: str, grammar: Grammar) -> Iterator[str]:
    start = 0
    if len(line) > _FLATTENED_LENGTH:
        for found in grammar.record_start.finditer(line):
            yield line[start : found.start()]
            start = found.start(1)
    yield line[start:]


def _record(number: int, text: str, grammar: Grammar) -> Record:
    prefix = grammar.prefix.match(text).group()
    message = grammar.suffix.sub("", text[len(prefix) :])
    cues = set(grammar.cues.labels(message))
    for cue, level in (("error_level", _ERROR_LEVEL), ("warning_level", _WARNING_LEVEL), ("quiet_level", _QUIET_LEVEL)):
        if level.search(prefix):
            cues.add(cue)
            break
    if not prefix.strip() and shape_of(text) is Shape.PROSE:
        cues.add("prose")
    return Record(number, prefix, message, frozenset(cues))
