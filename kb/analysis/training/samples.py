"""Labelled texts, and the tables that models learn from."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from kb.analysis.analyzer import Analyzer
from kb.analysis.cues import SPECIFIC, Cue
from kb.analysis.describe import wording
from kb.analysis.features import Candidates, candidates_in
from kb.analysis.labelled import Question, read_rows
from kb.analysis.log import Log, Mask
from kb.analysis.results import Cause
from kb.analysis.voice import Voice

_MIN_HEALTHY_RECORDS = 21


@dataclass(frozen=True)
class Labelled:
    source: str
    group: str  # Texts of one group are alike, so they never straddle training and testing.
    title: str
    text: str
    log: Log
    is_report: bool  # Written by a person, unlike a bare log.
    cause_lines: frozenset[int]
    cause_phrases: list[str]
    categories: list[str]  # Any of these is right. The first is best.
    is_whole: bool = True

    @property
    def is_healthy(self) -> bool:
        return not self.cause_lines and not self.cause_phrases

    def accepts(self, cause: Cause) -> bool:
        return self.is_cause(cause.line, cause.text)

    def is_cause(self, line: int, text: str) -> bool:
        return line in self.cause_lines or any(
            phrase in "".join(text.split()) for phrase in self.cause_phrases
        )


@dataclass(frozen=True, kw_only=True)
class Sample(Labelled):
    candidates: Candidates

    @cached_property
    def targets(self) -> Mask:
        """Which of the candidates are the cause."""
        log = self.log
        return np.array(
            [self.is_cause(log.lines[i], wording(log, i)) for i in self.candidates.indices], bool
        )

    @cached_property
    def cause_index(self) -> int | None:
        """The first record that is the cause, if any candidate is."""
        return next(map(int, self.candidates.indices[self.targets]), None)


def read_labelled(
    path: Path, analyzer: Analyzer, history: Mapping[str, Question]
) -> Iterator[Labelled]:
    def parse(row: dict[str, Any]) -> Labelled:
        question = history[row["external_id"]] if "external_id" in row else None
        text = question.text if question else row.get("log") or row["body"]
        return Labelled(
            source=path.name.split(".")[0],
            group=row.get("project") or row.get("group") or row["external_id"],
            title=question.title if question else row.get("title", ""),
            text=text,
            log=analyzer.read(text),
            is_report="log" not in row,
            cause_lines=frozenset(row.get("cause_lines", [])),
            cause_phrases=["".join(phrase.split()) for phrase in row.get("cause", [])],
            categories=[row["category"]] if "category" in row else row.get("categories", []),
        )

    needs = "a log or body with its project or group, or the external_id of a thread in --history"
    return (text for text in read_rows(path, parse, needs) if len(text.log))


def samples_of(whole: Labelled, analyzer: Analyzer, voice: Voice) -> Iterator[Sample]:
    """Yield a text as a sample, and some parts of it as more samples."""

    def part(name: str, text: str, cause_lines: set[int]) -> Labelled:
        return replace(
            whole,
            source=f"{whole.source} ({name})",
            text=text,
            log=analyzer.read(text),
            cause_lines=frozenset(cause_lines),
            cause_phrases=[],
            categories=[],
            is_whole=False,
        )

    def sample(text: Labelled) -> Sample:
        return Sample(**vars(text), candidates=candidates_in(text.log, voice))

    first = sample(whole)
    yield first
    if whole.is_report:
        # People also paste an error by itself, or ask in one sentence.
        parts = [part("cause alone", line, {1}) for line in _cause_alone(first)]
        parts += [part("sentence alone", line, set()) for line in _sentences_alone(first)]
        yield from (sample(one) for one in parts if len(one.log))
    else:
        # The first half of what comes before a failure shows what no failure is like.
        line_count = min(whole.cause_lines, default=0) // 2
        healthy = part("healthy part", "\n".join(whole.text.split("\n")[:line_count]), set())
        if len(healthy.log) >= _MIN_HEALTHY_RECORDS and not healthy.log.has(Cue.FAILING_EXIT).any():
            yield sample(healthy)


def _cause_alone(sample: Sample) -> list[str]:
    return [] if sample.cause_index is None else [wording(sample.log, sample.cause_index)]


def _sentences_alone(sample: Sample) -> list[str]:
    """Return the lines in which a report without an error tells of its trouble."""
    log = sample.log
    tells = log.has(Cue.IN_PROSE) & log.has(Cue.FAILURE, *SPECIFIC) & sample.is_healthy
    return [wording(log, index) for index in np.flatnonzero(tells)[:2]]
