"""Find secrets and personal details in a text, and replace them without moving a line."""

import hashlib
import re
import tomllib
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from issues.text.patterns import PatternSet, Regex, regex

MOST_LISTED = 100
_MOST_ECHOED = 20
_SHORTEST_ECHOED = 8
_LEAD_BYTES = 40
_SHOWN_OF_A_SECRET = 3
_LONGEST_SHOWN = 60

_NOT_A_SECRET = re.compile(
    rb"""(?ix)
      .{0,3} | [*x.#?_-]+ | \$\{?\w+\}? | [$%]?[{(\[].* | %\w*%? | =.* | :.*
    | none|null|nil|true|false|yes|no|empty|required|invalid|incorrect|missing|expired|denied|authentication
    | str|string|pass(?:word|wd)?|pwd|\w+_(?:password|token|key)|permission|sorry|redacted
    | (?:self|args|os|config|settings|options|process|request)\..* | [a-z_][\w.]*[(\[].*
    """
)
_PUBLIC_NAME = re.compile(rb"(?i)public[ _]?key[ _]?token\W*$")
_NOT_PERSONAL = re.compile(rb"127\..*|git@.*|user|runner|travis|ubuntu|root|work|ma-user|HwHiAiUser")
_KEY_HEADER = re.compile(rb"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----")
# Between a key's lines there may be a line break, its escape, and the next line's prefix.
_KEY_LINE = re.compile(
    rb"""(?sx) (?:(?!-----).){0,160}? (?: \\n | (?<![A-Za-z0-9+/\\]) )
    ( [A-Za-z0-9+/]{40,}=*
    | (?:(?<=\s)|(?<=\\n)) [A-Za-z0-9+/=]{4,39} (?= (?:\\[rn]|\s){1,4} [^\n]{0,60} -----END )  # the short last line
    )"""
)


@dataclass(frozen=True)
class Mask:
    """One value, wherever it occurs."""

    id: str
    kind: str
    is_secret: bool  # Secrets are masked unless kept; anything else is kept unless hidden.
    line: int
    preview: str


class _Span(NamedTuple):
    start: int
    end: int
    kind: str
    is_secret: bool
    id: str


def find_masks(text: str) -> list[Mask]:
    """The first of each value, secrets before details."""
    data = text.encode()
    first: dict[str, _Span] = {}
    spans = _spans(data, with_details=True)
    for span in spans:
        first.setdefault(span.id, span)
    listed = sorted(first.values(), key=lambda span: not span.is_secret)[:MOST_LISTED]
    ends = {span.start: previous.end for previous, span in pairwise(spans)}
    return [_describe(data, span, ends.get(span.start, 0)) for span in listed]


def masked(text: str, *, keep: Collection[str] = (), hide: Collection[str] = ()) -> str:
    data = text.encode()
    pieces, position = [], 0
    for span in _spans(data, with_details=bool(hide)):
        if span.id not in keep if span.is_secret else span.id in hide:
            label = f"<{'redacted' if span.is_secret else 'hidden'}-{span.kind}>"
            pieces += [data[position : span.start], label.encode()]
            position = span.end
    return b"".join([*pieces, data[position:]]).decode() if pieces else text


def _spans(data: bytes, *, with_details: bool) -> list[_Span]:
    """In order, and without overlaps. A detail never shields a secret inside it."""
    secrets = [*_private_keys(data), *_matches(data, ("secrets", "named", "random"))]
    secrets += _echoes(data, secrets)
    taken = bytearray(len(data) if secrets or with_details else 0)
    chosen = []
    for group in (secrets, _matches(data, ("details",)) if with_details else ()):
        for span in sorted(group, key=lambda span: span.start - span.end):
            if taken.find(1, span.start, span.end) < 0:
                taken[span.start : span.end] = b"\1" * (span.end - span.start)
                chosen.append(span)
    return sorted(chosen)


def _matches(data: bytes, tables: tuple[str, ...]) -> Iterator[_Span]:
    for table, kind, pattern in _rules(tables).labels(data):
        for found in pattern.finditer(data):
            start, end = found.span(found.lastindex)
            if _is_plausible(table, data[start:end]) and not _PUBLIC_NAME.search(data, start - _LEAD_BYTES, start):
                yield _Span(start, end, kind, table != "details", _identify(data[start:end]))


def _is_plausible(table: str, value: bytes) -> bool:
    if table == "named":
        return not _NOT_A_SECRET.fullmatch(value.rstrip(b").}]!") or b"-")
    if table == "random":
        # Random strings change between digits, capitals and small letters far more often than names do.
        runs = len(re.findall(rb"\d+|[A-Z]+|[a-z]+", value))
        words = len(re.findall(rb"[A-Z]?[a-z]{3,}|[A-Z]{4,}|[_./-]", value))
        return runs - words >= 4 and not _NOT_A_SECRET.fullmatch(value)
    return table == "secrets" or not _NOT_PERSONAL.fullmatch(value)


def _private_keys(data: bytes) -> Iterator[_Span]:
    position = 0
    while header := _KEY_HEADER.search(data, position):
        position, key_id = header.end(), ""
        while line := _KEY_LINE.match(data, position):
            key_id = key_id or _identify(line[1])
            position = line.end()
            yield _Span(line.start(1), position, "private-key", True, key_id)


def _echoes(data: bytes, secrets: list[_Span]) -> list[_Span]:
    """A secret named in one place is often printed bare in another. A plain word may be innocent there."""
    values = {data[span.start : span.end]: span for span in secrets if span.kind != "private-key"}
    telling = [value for value in values if len(value) >= _SHORTEST_ECHOED and not value.isalpha()]
    echoes = []
    for value in telling[:_MOST_ECHOED]:
        start = data.find(value)
        while start >= 0:
            echoes.append(values[value]._replace(start=start, end=start + len(value)))
            start = data.find(value, start + len(value))
    return echoes


def _identify(value: bytes) -> str:
    return hashlib.sha256(value).hexdigest()[:12]


def _describe(data: bytes, span: _Span, previous_end: int) -> Mask:
    lead_start = max(span.start - _LEAD_BYTES, data.rfind(b"\n", 0, span.start) + 1, previous_end)
    lead, value = (data[a:b].decode(errors="ignore") for a, b in ((lead_start, span.start), (span.start, span.end)))
    shown = value[:_SHOWN_OF_A_SECRET] + "…" if span.is_secret else value[:_LONGEST_SHOWN]
    return Mask(span.id, span.kind, span.is_secret, data.count(b"\n", 0, span.start) + 1, (lead + shown).strip())


@cache
def _rules(tables: tuple[str, ...]) -> PatternSet[tuple[str, str, Regex]]:
    content = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    return PatternSet(
        ((table, kind, regex(pattern)), pattern)
        for table in tables
        for kind, patterns in content[table].items()
        for pattern in patterns
    )
