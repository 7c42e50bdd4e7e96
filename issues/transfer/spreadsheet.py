"""CSV as Jira and spreadsheets save it: one thread a row."""

import csv
import re
import tomllib
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, tzinfo
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from issues.models import Status
from issues.transfer.dates import day_comes_first, read_date
from issues.transfer.files import lines_of
from issues.transfer.posts import post_entry
from issues.transfer.records import BadRecord, Entry, SourceError

_WORDS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
_SEPARATORS = ",;\t|"
_MOST_LINES_ABOVE_HEADER = 30
_JIRA_COMMENT = re.compile(r"([^;\n]*\d:\d\d[^;\n]*);([^;\n]*);(.*)", re.DOTALL)
_JIRA_FENCE = re.compile(r"\n?\{(?:code|noformat)(?::[^}\n]*)?\}\n?")

Row = dict[str, list[str]]  # By field. Jira repeats a column for each label and comment.


@dataclass(frozen=True)
class _Header:
    line: int
    separator: str
    fields: list[str]  # For each column; empty for one that is not imported.
    is_jira: bool


def read(path: Path, *, day_first: bool | None, zone: tzinfo, closed_as: str) -> Iterator[Entry | BadRecord]:
    csv.field_size_limit(2**30)
    header = _header(path)
    if day_first is None:
        rows = (row for _place, row in _rows(path, header) if isinstance(row, dict))
        day_first = day_comes_first(value for row in rows for value in row.get("created", []) + row.get("comments", []))
    date_of = partial(read_date, day_first=day_first, zone=zone)
    source = "jira" if header.is_jira else path.name.split(".")[0]
    for place, row in _rows(path, header):
        try:
            yield (
                BadRecord(place, row)
                if isinstance(row, str)
                else Entry(place, _thread(row, source, date_of, closed_as))
            )
        except ValueError as error:
            yield BadRecord(place, str(error))


def _folded(text: str) -> str:
    return re.sub(r"[\s_.*:\ufeff\u200b-]", "", unicodedata.normalize("NFKC", text).casefold().replace("’", "'"))


def _meaning(table: str, word: str) -> str:
    return next((name for name, words in _WORDS[table].items() if _folded(word) in map(_folded, words)), "")


def _header(path: Path) -> _Header:
    """The line, and the separator, that name the most known columns. A title may stand above it."""
    found = []
    for number, line in enumerate(islice(lines_of(path), _MOST_LINES_ABOVE_HEADER), start=1):
        for separator in _SEPARATORS:
            headings = [
                _folded(cell) for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            ]
            chosen = {
                next((name for name in map(_folded, names) if name in headings), None): field
                for field, names in _WORDS["columns"].items()
            }
            fields = [chosen.get(heading, "") for heading in headings]
            if "title" in fields or "text" in fields:
                found.append(_Header(number, separator, fields, "issuekey" in headings or "问题关键字" in headings))
    if not found:
        raise SourceError(f"{path} has no header row with a Summary, Title or Description column.")
    return max(found, key=lambda header: len(set(header.fields) - {""}))


def _rows(path: Path, header: _Header) -> Iterator[tuple[str, Row | str]]:
    """Each with its place. A row that cannot be trusted is a message instead."""
    lines = islice(lines_of(path), header.line - 1, None)
    reader = csv.reader(lines, delimiter=header.separator, skipinitialspace=True, strict=True)
    headings = next(reader)
    while True:
        place = f"Line {header.line + reader.line_num}"
        try:
            cells = next(reader, None)
        except csv.Error as error:
            yield place, f"A quotation mark is out of place, or the file is cut off: {error}."
            continue
        if cells is None:
            return
        if any(cell.strip() for cell in cells[len(header.fields) :]):
            yield place, f"This has more cells than the header. Quote any text that holds {header.separator!r}."
        elif len(cells) == 1 < len(headings) and cells[0].strip():
            yield place, f"This has one cell, and the header has {len(headings)}."
        elif cells != headings and any(cell.strip() for cell in cells):
            row: Row = {}
            for field, cell in zip(header.fields, cells, strict=False):
                if field and cell.strip():
                    row.setdefault(field, []).append(cell.strip())
            yield place, row


def _thread(row: Row, source: str, date_of: Callable[[str], datetime], closed_as: str) -> dict[str, Any]:
    def cell(field: str) -> str:
        return next(iter(row.get(field, [])), "")

    def post(text: str, **fields: Any) -> dict[str, Any]:
        return post_entry(_JIRA_FENCE.sub("\n```\n", text.replace("\r\n", "\n")).strip("\n"), **fields)

    def comment(text: str) -> dict[str, Any]:
        parts = _JIRA_COMMENT.fullmatch(text) if source == "jira" else None
        return post(parts[3], author=parts[2], created_at=date_of(parts[1])) if parts else post(text)

    question = "\n\n".join(filter(None, [cell("text"), cell("environment")]))
    posts = [post(question, author=cell("author"), created_at=date_of(cell("created")) if cell("created") else None)]
    posts += map(comment, row.get("comments", []))
    if cell("answer"):
        posts.append(post(cell("answer"), author=cell("assignee"), accepted=True, external_id="answer"))
    status = _status(cell("status"), cell("resolution"), Status.RESOLVED if cell("answer") else closed_as)
    return {
        "source": source,
        "external_id": cell("id"),
        "url": cell("url"),
        "title": cell("title"),
        "status": status,
        "priority": _meaning("priority", cell("priority")) or None,
        "private": not _meaning("privacy", cell("private")),
        "labels": [label for labels in row.get("labels", []) for label in re.split("[,;，；、]", labels)],
        "assignee": cell("assignee"),
        "fixed_in": cell("fixed_in"),
        "duplicate_of": cell("duplicate_of") if status in (None, Status.DUPLICATE) else "",
        "posts": posts,
    }


def _status(status: str, resolution: str, closed_as: str) -> str | None:
    if not _meaning("resolution", resolution):
        meaning = _meaning("status", resolution) or Status.CLOSED  # Any resolution ends an issue.
    elif status and not _meaning("status", status):
        raise ValueError(f"The status {status!r} is unknown. Change it to one of {', '.join(Status.values)}.")
    else:
        meaning = _meaning("status", status)
    return closed_as if meaning == "unexplained" else meaning or None
