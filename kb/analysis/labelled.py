"""Labelled files, for training and evaluation: JSON Lines, plain or gzip."""

import gzip
import json
from collections.abc import Callable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

Row = TypeVar("Row")


class LabelError(Exception):
    pass


class Question(NamedTuple):
    title: str
    text: str
    created_at: datetime
    replies: str = ""


def read_questions(path: Path | None) -> dict[str, Question]:
    """Return the questions of a file in the import format, by `external_id`."""

    def parse(thread: dict[str, Any]) -> tuple[str, Question]:
        first, *later = thread["posts"]
        created_at = datetime.fromisoformat(first["created_at"])
        replies = "\n".join(post["text"] for post in later)
        return thread["external_id"], Question(thread["title"], first["text"], created_at, replies)

    return dict(read_rows(path, parse, "a thread in the import format")) if path else {}


def read_rows(path: Path, parse: Callable[[dict[str, Any]], Row], needs: str) -> Iterator[Row]:
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            for number, line in enumerate(file, start=1):
                try:
                    if line.strip():
                        yield parse(json.loads(line))
                except (ValueError, KeyError, AttributeError, TypeError):
                    raise LabelError(f"{path}, line {number}: needs {needs}") from None
    except (OSError, EOFError) as error:
        raise LabelError(f"Cannot read {path}: {error}") from None
