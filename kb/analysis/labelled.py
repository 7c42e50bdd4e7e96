"""Labelled files, for training and evaluation: JSON Lines, plain or gzip."""

import gzip
import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

Row = TypeVar("Row")


class LabelError(Exception):
    pass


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
