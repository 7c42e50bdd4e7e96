"""Labelled questions with their candidates, which is what the matcher learns from."""

import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from kb.analysis import Analyzer
from kb.analysis.labelled import Question as Asked
from kb.analysis.labelled import read_rows
from kb.matching.labelled import Row, history_of, read_clusters, read_history
from kb.matching.profile import Report
from kb.matching.ranking import Candidate
from kb.matching.replay import UNDATED, History, Question
from kb.matching.sameness import Weights

EXAMPLES_FILE = Path(__file__).with_name("examples.toml")


@dataclass(frozen=True)
class Lesson:
    source: str
    question: Question
    candidates: list[Candidate]

    @property
    def right_candidates(self) -> list[Candidate]:
        return [one for one in self.candidates if one.id in self.question.answers]

    @property
    def teaches_sameness(self) -> bool:
        """A tracker's own links do not: it leaves many duplicates unlinked."""
        return bool(self.question.history.labels.different)

    def judged_by(self, sameness: Weights) -> "Lesson":
        return replace(self, candidates=[one.judged_by(sameness) for one in self.candidates])


def read_lessons(path: Path, threads: Mapping[str, Report], analyzer: Analyzer) -> Iterator[Lesson]:
    if path == EXAMPLES_FILE:
        history = _written_history(analyzer)
    elif next(read_rows(path, lambda row: "body" in row, "a JSON object"), True):
        history = read_history(path, analyzer)
    else:
        history = read_clusters(path, threads)
    source = path.name.split(".")[0]
    return (Lesson(source, question, question.candidates()) for question in history.questions())


def _written_history(analyzer: Analyzer) -> History:
    rows = [
        Row(Asked("", report, UNDATED), failure["name"], failure["family"])
        for failure in tomllib.loads(EXAMPLES_FILE.read_text())["failure"]
        for report in failure["reports"]
    ]
    return history_of(rows, analyzer)
