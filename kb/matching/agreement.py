"""Pair two reports' causes, and say what "the same failure" means for grouping.

Causes with one `failure_key` are the same failure, and whatever groups, counts or joins threads
goes by that key. A match's verdict weighs more evidence: see `sameness`.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from kb.analysis.signature import is_repeat, stable_words
from kb.matching.profile import CauseLike

_MIN_SIMILAR_LIKENESS = 0.55
_MIN_QUOTED_LIKENESS = 0.75


@dataclass(frozen=True)
class Agreement:
    mine: CauseLike
    theirs: CauseLike
    likeness: float  # The share of their words that both hold.

    @property
    def confidence(self) -> float:
        return min(self.mine.confidence, self.theirs.confidence)

    @property
    def is_same_line(self) -> bool:
        return self.mine.signature == self.theirs.signature

    @property
    def is_same_failure(self) -> bool:
        return self.is_same_line and not (self.mine.is_vague or self.theirs.is_vague)

    @property
    def is_symptom(self) -> bool:
        """Whether either line fits many causes."""
        return any(cause.is_vague or cause.is_symptom for cause in (self.mine, self.theirs))

    @property
    def is_repeat(self) -> bool:
        """Whether one line says what the other does, perhaps among more words."""
        return is_repeat(word_set(self.mine.text), word_set(self.theirs.text))

    @cached_property
    def is_wrapper(self) -> bool:
        """Whether one report holds the other's line too, but took another line of that failure."""
        return not self.is_same_line and (
            _is_among_wrappers(self.mine, self.theirs) or _is_among_wrappers(self.theirs, self.mine)
        )

    @property
    def wrapper_likeness(self) -> float:
        return overlap(_wrapper_words(self.mine), _wrapper_words(self.theirs))

    @cached_property
    def has_other_subject(self) -> bool:
        """Whether each line is about a package, symbol or operator that the other does not name."""
        return bool(own_subjects(self.mine, self.theirs) and own_subjects(self.theirs, self.mine))

    @property
    def has_same_subject(self) -> bool:
        return not self.has_other_subject and bool(_subjects(self.mine) & _subjects(self.theirs))

    @property
    def is_similar(self) -> bool:
        """Whether the two are at least alike enough to be shown side by side."""
        return self.is_same_line or self.likeness >= _MIN_SIMILAR_LIKENESS


def failure_key(cause: CauseLike) -> str | None:
    """Return what every report of this failure has in common, or None for a vague cause."""
    return None if cause.is_vague else cause.signature


def failure_keys(causes: Iterable[CauseLike]) -> list[str]:
    return [key for cause in causes if (key := failure_key(cause))]


def best_agreement(mine: Sequence[CauseLike], theirs: Sequence[CauseLike]) -> Agreement | None:
    """Return the first pair of causes with one `failure_key`, or else the most alike."""
    pairs = [
        Agreement(one, other, overlap(word_set(one.text), word_set(other.text)))
        for one in mine
        for other in theirs
    ]
    return max(pairs, key=lambda pair: (pair.is_same_failure, pair.likeness), default=None)


def own_subjects(cause: CauseLike, other: CauseLike) -> list[str]:
    """Return what a cause is about that the other does not mention."""
    theirs = {word_set(name) for name in _subjects(other)}
    # A part of a longer name is no mention: "pkg" is not "other.pkg".
    elsewhere = (word_set(other.text) | word_set(other.operator)).difference(*theirs)
    return sorted(
        name
        for name in _subjects(cause)
        if word_set(name) not in theirs and not word_set(name) <= elsewhere
    )


def _subjects(cause: CauseLike) -> set[str]:
    """Return the names in the line itself, or else the operator that the log blames."""
    return {*(cause.subjects or [cause.operator])} - {""}


def _is_among_wrappers(cause: CauseLike, other: CauseLike) -> bool:
    return not cause.is_vague and any(
        overlap(word_set(cause.text), word_set(wrapper["text"])) >= _MIN_QUOTED_LIKENESS
        for wrapper in other.wrappers
    )


def _wrapper_words(cause: CauseLike) -> frozenset[str]:
    return frozenset().union(*(word_set(wrapper["text"]) for wrapper in cause.wrappers))


def overlap(one: frozenset[str], other: frozenset[str]) -> float:
    return len(one & other) / max(len(one | other), 1)


@lru_cache(maxsize=16_384)
def word_set(text: str) -> frozenset[str]:
    return frozenset(word_list(text))


@lru_cache(maxsize=16_384)
def word_list(text: str) -> tuple[str, ...]:
    return tuple(stable_words(text))
