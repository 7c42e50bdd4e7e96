"""Cut out of a text the part that shows one of its failures."""

import re
from collections.abc import Iterator, Sequence

from issues.text.masks import masked
from issues.text.terminal import without_escapes
from kb.analysis.excerpt import lines_at
from kb.analysis.results import Cause
from kb.analysis.test_runs.junit import junit_reports
from kb.analysis.test_runs.reports import FailedTest

_LINES_BEFORE = 25
_LINES_AFTER = 8
_MAX_LINE_LENGTH = 1_000
# Where another test's output, or another file, begins.
_HEADING = re.compile(r" (?:___+|===+|<==)\s*$|--- Captured ")


def passages_of(text: str, causes: Sequence[Cause]) -> Iterator[str]:
    """Yield each cause's passage, with its secrets masked."""
    in_xml = [test for report in junit_reports(text) for test in report.failed]
    for cause in causes:
        lines = _in_test(cause, in_xml) or _in_log(cause, text, causes)
        yield "\n".join(_shortened(line, cause) for line in lines).strip("\n")


def _in_test(cause: Cause, tests: Sequence[FailedTest]) -> list[str]:
    for test in tests:
        is_there = test.lines[0][0] <= cause.line <= test.lines[-1][0]
        if is_there and cause.test and masked(test.name).startswith(cause.test):
            lines = masked(test.text).split("\n")
            index = next((n for n, line in enumerate(lines) if cause.text in line), 0)
            return lines[max(index - _LINES_BEFORE, 0) : index + _LINES_AFTER + 1]
    return []


def _in_log(cause: Cause, text: str, causes: Sequence[Cause]) -> list[str]:
    first, last = _reach_of(cause, causes)
    last = min(last, text.count("\n") + 1)
    around = lines_at(text, set(range(first, last + 1)))
    lines = masked(without_escapes("\n".join(around.values()))).split("\n")
    index = cause.line - first
    headings = [n for n, line in enumerate(lines) if n != index and _HEADING.search(line)]
    start = max((n + 1 for n in headings if n < index), default=0)
    return lines[start : min((n for n in headings if n > index), default=len(lines))]


def _reach_of(cause: Cause, causes: Sequence[Cause]) -> tuple[int, int]:
    """Return the first and last line of a passage. It stops well short of the other causes."""
    gaps = [other.line - cause.line for other in causes]
    # A trace stands above its cause, so most of the lines between two causes are the later one's.
    before = min([_LINES_BEFORE, *((-gap - 1) * 3 // 4 for gap in gaps if gap < 0)])
    after = min([_LINES_AFTER, *((gap - 1) // 4 for gap in gaps if gap > 0)])
    return max(cause.line - before, 1), cause.line + after


def _shortened(line: str, cause: Cause) -> str:
    if len(line) <= _MAX_LINE_LENGTH:
        return line
    return cause.text if cause.text in line else line[:_MAX_LINE_LENGTH]
