"""Regular expressions run on RE2, whose time is linear in the text whatever the pattern."""

from collections.abc import Iterable
from typing import Any, Generic, TypeVar

import re2

Label = TypeVar("Label")
Regex = Any  # RE2 ships no types.

_OPTIONS = re2.Options()
_OPTIONS.log_errors = False
_OPTIONS.max_mem = 64 << 20


def regex(pattern: str | bytes) -> Regex:
    return re2.compile(pattern, _OPTIONS)


def any_of(patterns: Iterable[str]) -> str:
    return "(?:" + ("|".join(f"(?:{pattern})" for pattern in patterns) or r"\b\B") + ")"


class PatternSet(Generic[Label]):
    """Many labelled patterns, tried in one pass."""

    def __init__(self, patterns: Iterable[tuple[Label, str]]) -> None:
        self._set = re2.Set.SearchSet(_OPTIONS)
        self._labels: list[Label] = []
        for label, pattern in patterns:
            self._labels.append(label)
            self._set.Add(pattern)
        self._set.Compile()

    def labels(self, text: str | bytes) -> list[Label]:
        """The label of each pattern found, in the order they were given."""
        return [self._labels[index] for index in sorted(self._set.Match(text) or ())]
