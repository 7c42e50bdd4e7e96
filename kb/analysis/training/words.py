"""Fit the two models that weigh words: the voice and the category.

Both learn from messages.toml, from the packs' examples, and from labelled reports.
"""

import random
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression

from kb.analysis.analyzer import Analyzer
from kb.analysis.categories import CATEGORIES, Classifier, category_clues
from kb.analysis.clues import BUCKETS, Clues, Weights
from kb.analysis.cues import ERROR_FORMS, Cue
from kb.analysis.describe import wrappers_of
from kb.analysis.log import Log
from kb.analysis.overview import without_tags
from kb.analysis.results import Category
from kb.analysis.training.samples import Labelled, Sample
from kb.analysis.voice import Voice, voice_clues

MESSAGES_FILE = Path(__file__).with_name("messages.toml")
_FREEDOM = 20  # scikit-learn's C.
_LINES_OF_EACH_KIND = 3


class Message(NamedTuple):
    log: Log
    record: int
    category: Category


def written_messages(analyzer: Analyzer) -> Iterator[Message]:
    for category, messages in tomllib.loads(MESSAGES_FILE.read_text("utf-8")).items():
        for message in messages:
            log = analyzer.read(f"```\n{message}\n```")
            longest = max(range(len(log)), key=lambda index: len(log.messages[index]))
            yield Message(log, longest, Category(category))


def example_messages(analyzer: Analyzer) -> Iterator[Message]:
    """Yield the causes of the packs' examples, which state their categories."""
    for example in (example for pack in analyzer.packs for example in pack.examples):
        log = analyzer.read(example["log"])
        holding = (i for i in range(len(log)) if example["cause"].encode() in log.record(i))
        if "category" in example:
            yield Message(log, next(holding), Category(example["category"]))


def fit_classifier(written: Sequence[Message], samples: Iterable[Sample]) -> Classifier:
    messages = [
        *written,
        *(
            Message(sample.log, sample.cause_index, Category(sample.categories[0]))
            for sample in samples
            if sample.categories and sample.cause_index is not None
        ),
    ]
    rows = [category_clues(log, index, wrappers_of(log, index)) for log, index, _ in messages]
    return Classifier(_fit(rows, [CATEGORIES.index(message.category) for message in messages]))


def fit_voice(written: Sequence[Message], texts: Iterable[Labelled], analyzer: Analyzer) -> Voice:
    """No label of a text is used, so the ranker can be cross-validated on the same texts."""
    errors = [message.log.messages[message.record] for message in written]
    others = sorted({line for text in texts for line in _other_lines(text, analyzer)})
    rows = [voice_clues(line) for line in (*errors, *others)]
    return Voice(_fit(rows, [1] * len(errors) + [0] * len(others), balanced=True)[:, 0])


def _other_lines(text: Labelled, analyzer: Analyzer) -> Iterator[bytes]:
    """Yield a few lines of prose and of ordinary output, and the title if it quotes no error."""
    log = text.log
    chance = random.Random(text.text)  # noqa: S311
    sounds_wrong = log.has(*ERROR_FORMS, Cue.COMPLAINT)
    for is_of_kind in (log.has(Cue.PROSE) & ~sounds_wrong, ~log.trouble & ~sounds_wrong):
        lines = [log.messages[index] for index in np.flatnonzero(is_of_kind)]
        yield from chance.sample(lines, min(len(lines), _LINES_OF_EACH_KIND))
    title = analyzer.read(without_tags(text.title))
    if not title.has(*ERROR_FORMS, Cue.COMPLAINT).any():
        yield from title.messages


def _fit(rows: Sequence[Clues], labels: Sequence[int], *, balanced: bool = False) -> Weights:
    strengths = [strength for clues in rows for strength in clues.values()]
    buckets = [bucket for clues in rows for bucket in clues]
    row_starts = np.cumsum([0, *map(len, rows)])
    table = csr_array((strengths, buckets, row_starts), shape=(len(rows), BUCKETS))
    model = LogisticRegression(
        C=_FREEDOM,
        fit_intercept=False,
        class_weight="balanced" if balanced else None,
        max_iter=1_000,
    )
    weights: Weights = model.fit(table, labels).coef_.T.round(2).astype(np.float16)
    return weights
