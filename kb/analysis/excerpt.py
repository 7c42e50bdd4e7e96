"""Choose the stretches of a long text that deserve a close reading, in one cheap pass."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from issues.text.patterns import PatternSet

_SCAN_CHARACTERS = 65_536
_BLOCK_BYTES = 4_096
_BLOCK_LINES = 128
_HEAD_BLOCKS = 12
_TAIL_BLOCKS = 32
_MAX_BLOCKS = 128
_MAX_REMEMBERED_LINES = 200_000
_DIGITS = b"0123456789"


@dataclass(frozen=True)
class Stretch:
    first_line: int
    text: str


def excerpt(data: bytes, alarms: PatternSet[int]) -> Iterator[Stretch]:
    """Yield the parts of a text that are worth analysing.

    A short text comes whole. Of a long one come its start, its end, and the surroundings of its
    rarest alarms.
    """
    if len(data) <= _MAX_BLOCKS * _BLOCK_BYTES and data.count(b"\n") <= _MAX_BLOCKS * _BLOCK_LINES:
        yield Stretch(1, data.decode())
        return
    cuts = list(_cuts(data))
    kept = _chosen_blocks(_alarms_by_block(data, cuts, alarms))
    line = 1
    counted = 0
    for index in sorted(kept):
        if index - 1 not in kept:
            line += data.count(b"\n", counted, cuts[index])
            counted = cuts[index]
        if index + 1 not in kept:
            yield Stretch(line, data[counted : cuts[index + 1]].decode(errors="ignore"))


def _cuts(data: bytes) -> Iterator[int]:
    """Yield the offset of each block, then the end. A cut prefers a line break, then a space."""
    start = 0
    while start < len(data):
        yield start
        block = data[start : start + _BLOCK_BYTES]
        lines = block.split(b"\n", _BLOCK_LINES)
        is_last = start + len(block) == len(data) and len(lines) <= _BLOCK_LINES
        whole_lines_length = len(block) - len(lines[-1])
        if is_last:
            start += len(block)
        elif whole_lines_length:
            start += whole_lines_length
        else:
            start += block.rfind(b" ") + 1 or len(block)
    yield start


def _alarms_by_block(data: bytes, cuts: list[int], alarms: PatternSet[int]) -> list[list[int]]:
    """Return the alarms that each block raises.

    Only a line's first appearance counts, so noise that repeats all through a log is ignored.
    """
    seen: set[bytes] = set()
    found = []
    for start, end in pairwise(cuts):
        new = set(data[start:end].translate(None, _DIGITS).split(b"\n")) - seen
        if len(seen) < _MAX_REMEMBERED_LINES:
            seen |= new
        found.append(alarms.labels(b"\n".join(sorted(new))))
    return found


def _chosen_blocks(alarms: list[list[int]]) -> set[int]:
    blocks = range(len(alarms))
    spread = Counter(alarm for found in alarms for alarm in found)
    interest = {
        index: sum(1 / spread[alarm] for alarm in found)
        for index, found in enumerate(alarms)
        if found
    }
    kept = {*blocks[:_HEAD_BLOCKS], *blocks[-_TAIL_BLOCKS:]}
    for index in sorted(interest, key=interest.__getitem__, reverse=True):
        if len(kept) >= _MAX_BLOCKS:
            break
        kept.update(blocks[max(index - 1, 0) : index + 2])
    return kept


def lines_at(text: str, numbers: set[int]) -> dict[int, str]:
    """Return the lines with these numbers.

    It counts line breaks, since splitting a huge text would cost many times its size in memory.
    """
    lines = {}
    start = 0
    number = 1
    for wanted in sorted(numbers):
        while (ahead := text.count("\n", start, start + _SCAN_CHARACTERS)) < wanted - number:
            start += _SCAN_CHARACTERS
            number += ahead
        while number < wanted:
            start = text.index("\n", start) + 1
            number += 1
        end = text.find("\n", start)
        lines[wanted] = text[start : end if end >= 0 else None]
    return lines
