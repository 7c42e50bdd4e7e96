"""Put the failures of a text's test reports among its other causes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from kb.analysis.describe import column_of
from kb.analysis.excerpt import lines_at
from kb.analysis.results import CONFIDENT, Cause
from kb.analysis.test_runs.folding import Reader, causes_of_tests
from kb.analysis.test_runs.reports import FailedTest, TestReport


def without_reports(text: str, reports: Sequence[TestReport]) -> str:
    """Return a text with the reports' lines left blank."""
    if not reports:
        return text
    lines = text.split("\n")
    for report in reports:
        lines[report.lines.start - 1 : report.lines.stop - 1] = [""] * len(report.lines)
    return "\n".join(lines)


def with_test_causes(
    causes: Sequence[Cause], reports: Sequence[TestReport], text: str, read: Reader
) -> list[Cause]:
    """Return the tests' failures, and the clear causes that stand outside the reports."""
    of_tests = causes_of_tests(_each_once(reports), read)
    if not of_tests:
        return list(causes)
    originals = lines_at(text, {cause.line for cause in of_tests})
    of_tests = [replace(one, column=column_of(one.text, originals[one.line])) for one in of_tests]
    known = {cause.signature for cause in of_tests}
    others = [
        cause
        for cause in causes
        if cause.confidence > CONFIDENT
        and not cause.is_vague
        and cause.signature not in known
        and not any(cause.line in report.lines for report in reports)
    ]
    leads = bool(others) and others[0] == causes[0]
    return [*others, *of_tests] if leads else [*of_tests, *others]


def _each_once(reports: Sequence[TestReport]) -> Iterator[FailedTest]:
    """Yield the failed tests, less the console's copies of those that JUnit XML has named."""
    in_xml = [test for report in reports if report.is_xml for test in report.failed]
    yield from in_xml
    named = {test.base_name for test in in_xml}
    for report in reports:
        if not report.is_xml:
            yield from (test for test in report.failed if test.base_name not in named)
