"""Read labelled reports as a history. docs/matching.md gives the formats."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from issues.text.intake import storable
from kb.analysis import Analyzer
from kb.analysis.labelled import Question, read_rows
from kb.matching.profile import Report
from kb.matching.replay import UNDATED, History, Labels


class Row(NamedTuple):
    question: Question
    group: str
    family: str  # Groups that look alike share it.


def read_history(path: Path, analyzer: Analyzer) -> History:
    return history_of(
        read_rows(path, _parse, "a body, a group, and any date in ISO 8601"), analyzer
    )


def history_of(rows: Iterable[Row], analyzer: Analyzer) -> History:
    reports: list[Report] = []
    groups = defaultdict(set)
    families = {}
    for number, row in enumerate(rows):
        groups[row.group].add(number)
        families[number] = row.family
        reports.append(_report(row.question, analyzer))
    same = _same(groups.values())
    # A tracker leaves many duplicates unlinked. A set without dates was sorted report by report.
    if any(report.created_at != UNDATED for report in reports):
        return History(reports, Labels(same, families=families))
    different = {number: families.keys() - group for group in groups.values() for number in group}
    return History(reports, Labels(same, different, families=families))


def reports_of(questions: Mapping[str, Question], analyzer: Analyzer) -> dict[str, Report]:
    return {name: _report(question, analyzer) for name, question in questions.items()}


def read_clusters(path: Path, reports: Mapping[str, Report]) -> History:
    """Read labels that sort a tracker's threads, named by `external_id`, into causes."""
    numbers = {external_id: number for number, external_id in enumerate(reports)}

    def parse(row: dict[str, Any]) -> tuple[list[set[int]], set[int]]:
        if "pair" in row:
            return [{numbers[name]} for name in row["pair"]], set()
        groups = [row["members"]] if "members" in row else row["groups"]
        unsure = row.get("unsure") or row.get("also", [])
        return [{numbers[name] for name in group} for group in groups], {numbers[n] for n in unsure}

    labels = Labels({})
    needs = "groups of the external_ids of threads in --history"
    for cluster, (groups, unsure) in enumerate(read_rows(path, parse, needs)):
        members = set(chain(*groups))
        labels.same.update(_same(groups))
        for group in groups:
            for number in group:
                labels.different.setdefault(number, set()).update(members - group)
                labels.unsure[number] = unsure
                labels.families[number] = str(cluster)
    return History(list(reports.values()), labels, asks_today=True)


def _same(groups: Iterable[set[int]]) -> dict[int, set[int]]:
    return {number: group - {number} for group in groups if len(group) > 1 for number in group}


def _report(question: Question, analyzer: Analyzer) -> Report:
    title = storable(question.title)
    text = storable(question.text)
    analysis = analyzer.analyze(text)
    if question.created_at != UNDATED:
        analysis = analyzer.with_title(analysis, title)
    causes = analysis.likely_causes
    replies = storable(question.replies)
    return Report(title, text, causes, question.created_at, analysis.environment, replies)


def _parse(row: dict[str, Any]) -> Row:
    created = datetime.fromisoformat(row["created"]) if row.get("created") else UNDATED
    created = created if created.tzinfo else created.replace(tzinfo=UTC)
    group = str(row["group"])
    return Row(Question(row.get("title") or "", row["body"], created), group, family=group)
