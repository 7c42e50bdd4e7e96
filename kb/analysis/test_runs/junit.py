"""Read JUnit XML, whether it is the whole text or a member of an archive."""

import re
from collections.abc import Iterator
from contextlib import suppress

from junitparser import Error, Failure, JUnitXml, JUnitXmlError, TestCase

from issues.text.members import split_members
from issues.text.terminal import without_escapes
from kb.analysis.test_runs.reports import FailedTest, TestReport

_OPENING = re.compile(r"\ufeff?\s*+(?:<\?.*?\?>\s*+|<!--.*?-->\s*+)*+", re.DOTALL)
_TEST_CASE = re.compile(r"<!\[CDATA\[.*?(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)|(<testcase\b)", re.DOTALL)
_RESULT = re.compile(r"<(?:failure|error)\b")
# The mark that stands for a masked secret would be taken for a tag.
_MARK = re.compile(r"<((?:hidden|redacted)-[a-z-]+|purged)>")
_SHIELDED_MARK = re.compile(r"‹((?:hidden|redacted)-[a-z-]+|purged)›")


def has_doctype(text: str) -> bool:
    """Whether a text holds a JUnit report with a DOCTYPE, whose entities could grow without end."""
    documents = (_without_opening(member) for _line, member in split_members(text))
    return any(xml.startswith("<!DOCTYPE") and "<testsuite" in xml for xml in documents)


def junit_reports(text: str) -> Iterator[TestReport]:
    """Yield the well-formed reports. A damaged one is left to be read as any other log."""
    if "<testsuite" not in text:
        return
    for first_line, member in split_members(text):
        xml = _without_opening(member)
        if xml.startswith("<testsuite"):
            root_line = first_line + member.count("\n", 0, len(member) - len(xml))
            last_line = root_line + xml.rstrip("\n").count("\n")
            # Each XML library that junitparser may use has its own kind of SyntaxError.
            with suppress(SyntaxError, JUnitXmlError, RecursionError):
                failed = list(_failed_tests(xml, root_line))
                yield TestReport(range(first_line, last_line + 1), failed, is_xml=True)


def _without_opening(document: str) -> str:
    """Drop the comments and the declaration, whose encoding no longer holds for a decoded text."""
    return document[_OPENING.match(document).end() :]  # type: ignore[union-attr]


def _failed_tests(xml: str, first_line: int) -> Iterator[FailedTest]:
    report = JUnitXml.fromstring(_MARK.sub(r"‹\1›", xml).encode(errors="replace"))
    cases = [case for suite in report for case in suite]
    for case, span in zip(cases, _spans_of_results(xml, first_line), strict=False):
        for result in case.result:
            if isinstance(result, Failure | Error):
                lines = _lines_of(result)
                numbers = (min(span.start + index, span.stop - 1) for index in range(len(lines)))
                yield FailedTest(_name_of(case), list(zip(numbers, lines, strict=True)))


def _spans_of_results(xml: str, line: int) -> Iterator[range]:
    """Yield each test case's lines from its result on, since the parser keeps no positions."""
    starts = [found.start() for found in _TEST_CASE.finditer(xml) if found[1]]
    position = 0
    for start, end in zip(starts, [*starts[1:], len(xml.rstrip())], strict=False):
        result = _RESULT.search(xml, start, end)
        first = result.start() if result else start
        line += xml.count("\n", position, first)
        position = first
        yield range(line, line + xml.count("\n", first, end) + 1)


def _lines_of(result: Failure | Error) -> list[str]:
    # The text holds the message too, and gotestsum's message is only "Failed".
    text = result.text if (result.text or "").strip() else result.message or result.type or "Failed"
    # pytest writes out the byte that begins a colour code.
    text = without_escapes(text.replace("#x1B", "\x1b"))
    return _SHIELDED_MARK.sub(r"<\1>", text).split("\n")


def _name_of(case: TestCase) -> str:
    name = case.name or ""
    is_qualified = not case.classname or name.startswith(case.classname)
    return _SHIELDED_MARK.sub(r"<\1>", name if is_qualified else f"{case.classname}.{name}")
