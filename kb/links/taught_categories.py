"""What a site's corrections teach: a cause like a corrected one takes that one's category."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from issues.models import Thread
from kb.analysis import Analysis, Cause
from kb.matching.agreement import overlap, word_set
from kb.models import Correction

_MAX_EXAMPLES = 2_000
_MIN_LIKENESS = 0.6


class Example(NamedTuple):
    text: str
    category: str


def corrected_examples() -> list[Example]:
    """Return the newest. Only public threads teach, since everyone sees the result."""
    corrected = Correction.objects.filter(category__gt="")
    if not corrected.exists():
        return []
    corrections = corrected.filter(
        thread__in=Thread.objects.public(), thread__causes__rank=0, thread__causes__is_vague=False
    )
    rows = corrections.order_by("-thread").values_list("thread__causes__text", "category")
    return [Example(*row) for row in rows[:_MAX_EXAMPLES]]


def as_taught(analysis: Analysis, examples: Sequence[Example]) -> Analysis:
    causes = [replace(cause, category=_category(cause, examples)) for cause in analysis.causes]
    return replace(analysis, causes=causes)


def _category(cause: Cause, examples: Sequence[Example]) -> str:
    """Let the examples that are like a cause vote, each by its likeness. The newest wins a tie."""
    words = word_set(cause.text)
    votes: Counter[str] = Counter()
    for example in examples:
        likeness = overlap(words, word_set(example.text))
        if likeness >= _MIN_LIKENESS:
            votes[example.category] += round(100 * likeness)
    return max(votes, key=votes.__getitem__, default=cause.category)
