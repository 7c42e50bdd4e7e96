"""Read the sections in which pytest prints its failed tests."""

import re
from collections.abc import Iterable, Iterator

from kb.analysis.test_runs.reports import FailedTest, TestReport

_OPENS = re.compile(r"={3,} (?:FAILURES|ERRORS) ={3,}$")
_CLOSES = re.compile(r"=* ?\d+ (?:failed|errors?|passed)\b.* in [\d.]+ ?s|==> .* <==$")
_TEST = re.compile(r"_+ (?:ERROR (?:collecting|at \w+ of) )?([^_\s].*?|_\w.*?) _+$")
_OTHER_SECTION = re.compile(r"={3,} .* ={3,}$|-{3,} Captured .* -{3,}$")
_MAX_HEADING_LENGTH = 1_000


def console_reports(lines: Iterable[tuple[int, str]]) -> Iterator[TestReport]:
    """`lines` are a text's repaired lines, each with its number."""
    remaining = iter(lines)
    for number, line in remaining:
        if line.startswith("===") and _OPENS.match(line.rstrip()):
            report = _report_from(number, remaining)
            if report.failed:
                yield report


def _report_from(first_line: int, lines: Iterator[tuple[int, str]]) -> TestReport:
    failed: list[FailedTest] = []
    is_in_test = False
    last_line = first_line
    for number, line in lines:
        heading = line[:_MAX_HEADING_LENGTH].rstrip()
        if _CLOSES.match(heading):
            last_line = number
            break
        if test := _TEST.match(heading):
            failed.append(FailedTest(test[1], []))
            is_in_test = True
        elif _OTHER_SECTION.match(heading):
            is_in_test = False
        elif is_in_test:
            failed[-1].lines.append((number, line))
        # A pasted report may lack its last line, and be followed by another log.
        if heading.startswith(("E ", "FAILED ", "ERROR ")):
            last_line = number
    for test_case in failed:
        test_case.lines[:] = [one for one in test_case.lines if one[0] <= last_line]
    return TestReport(range(first_line, last_line + 1), [one for one in failed if one.lines])
