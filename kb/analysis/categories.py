"""Choose a cause's category: a linear model over its words, and over what the packs say of it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from kb.analysis.clues import Clues, Weights, add_clues, load_weights, stems_of, weigh, with_pairs
from kb.analysis.cues import Cue
from kb.analysis.grammar import CategoryRule
from kb.analysis.log import Log
from kb.analysis.results import Category

CATEGORIES_FILE = Path(__file__).with_name("categories.npz")
CATEGORIES = list(Category)

_STEP_REACH_RECORDS = 60
_WRAPPERS_SHARE = 0.4
_RULES_SHARE = 1
_FORMS = [Cue.LOCATED, Cue.EXCEPTION, Cue.TEST_FAILURE, Cue.ASSERTION, Cue.CRASH]


@dataclass(frozen=True)
class Classifier:
    weights: Weights  # With a column for each category.

    @classmethod
    def load(cls) -> Self:
        return cls(load_weights(CATEGORIES_FILE))

    def category(self, log: Log, index: int, wrappers: Sequence[int]) -> str:
        """Return the category of a record. An operator's own rule is final where it fits best."""
        _source, rule = next(_fitting_rules(log, index, wrappers), ("", None))
        if rule and not rule.is_built_in:
            return rule.category
        scores = weigh(category_clues(log, index, wrappers), self.weights)
        return CATEGORIES[int(scores.argmax())].value


def category_clues(log: Log, index: int, wrappers: Sequence[int]) -> Clues:
    around = [word for wrapper in wrappers for word in stems_of(log.messages[wrapper])]
    rules = [(source, rule.category) for source, rule in _fitting_rules(log, index, wrappers)]
    facts = [
        *(f"{source}:{category}" for source, category in rules),
        *(f"first:{category}" for _source, category in rules[:1]),
        *(f"form:{cue.name}" for cue in _FORMS if log.cues[index, cue]),
    ]
    clues: Clues = {}
    add_clues(clues, ["always"], 1)
    add_clues(clues, with_pairs(stems_of(log.messages[index])), 1)
    add_clues(clues, around, _WRAPPERS_SHARE)
    add_clues(clues, facts, _RULES_SHARE)
    return clues


def _fitting_rules(
    log: Log, index: int, wrappers: Sequence[int]
) -> Iterator[tuple[str, CategoryRule]]:
    """Yield the packs' rules that fit, the most telling first, each with where it fits."""
    grammar = log.grammar
    for source, indices in (("cause", [index]), ("wrapper", wrappers)):
        for kind, rules in (("says", grammar.categories), ("stage", grammar.stages)):
            for record in map(log.record, indices):
                yield from ((f"{source} {kind}", rule) for rule in rules.labels(record))
    first = max(index - _STEP_REACH_RECORDS, 0)
    for step in np.flatnonzero(log.cues[first:index, Cue.PROGRESS])[-1:]:
        yield from (("last step", rule) for rule in grammar.stages.labels(log.record(first + step)))
