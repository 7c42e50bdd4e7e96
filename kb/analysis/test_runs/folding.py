"""Give each failed test its cause, and fold the tests that have one cause into one failure."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from hashlib import sha256

from kb.analysis.results import Cause, Quote
from kb.analysis.signature import stable_words
from kb.analysis.test_runs.reports import FailedTest

# Gives a log's causes, or with a line's number, that line as the one cause.
Reader = Callable[[str, int | None], Sequence[Cause]]

MAX_FAILURES = 50
_MAX_READ_TESTS = 500
_MAX_NAMED_TESTS = 100
_MAX_NAME_LENGTH = 300
_LINES_FROM_EACH_END = 150
_MIN_CONFIDENCE = 0.6  # The runner has said that this is a failure, so only the line is in doubt.
_BANNER = re.compile(r"\s*(?:$|=== |--- FAIL|FAIL\b)")
_IS_AN_ASSERTION = re.compile(r"(?i)assert|expect|\bwant")
# What assertion libraries say of any two values that differ.
_STOCK_WORD = re.compile(
    r"assert\w*|expect\w*|received|actual|got|want\w*|but|was|is|not|in|to\w*|be|equal\w*|deep"
    r"|true|false|none|null|nil|object|error|failed|org|opentest|j|junit|java|lang|\w"
)


def causes_of_tests(tests: Iterable[FailedTest], read: Reader) -> list[Cause]:
    """Return one cause for each distinct failure, in the order of the tests."""
    by_output: dict[str, Cause | None] = {}
    by_identity: dict[str, Cause] = {}
    names: dict[str, dict[str, None]] = {}
    for test in map(_shortened, tests):
        output = test.text.replace(test.base_name, "")
        if output not in by_output and len(by_output) < _MAX_READ_TESTS:
            by_output[output] = _cause_of(test, read)
        if cause := by_output.get(output):
            identity = identity_of(replace(cause, tests=[test.name]))
            by_identity.setdefault(identity, cause)
            names.setdefault(identity, {})[test.name] = None
    return [
        replace(cause, tests=list(names[identity])[:_MAX_NAMED_TESTS], repeats=len(names[identity]))
        for identity, cause in list(by_identity.items())[:MAX_FAILURES]
    ]


def identity_of(cause: Cause) -> str:
    """Return what tells a failure from others. A vague line needs its test or its place too."""
    if not (cause.is_vague and cause.tests):
        return cause.signature
    if _IS_AN_ASSERTION.search(cause.text) or not cause.frames:
        name, _bracket, _parameters = cause.tests[0].partition("[")
        # Not by `signature_of`, which would take "test_1" and "test_2" for one test.
        return sha256(f"{name} {cause.signature}".encode()).hexdigest()[: len(cause.signature)]
    return cause.frames[0] + cause.signature[len(cause.frames[0]) :]


def _shortened(test: FailedTest) -> FailedTest:
    lines = test.lines[:_LINES_FROM_EACH_END]
    lines += test.lines[_LINES_FROM_EACH_END:][-_LINES_FROM_EACH_END:]
    return FailedTest(test.name[:_MAX_NAME_LENGTH], lines)


def _cause_of(test: FailedTest, read: Reader) -> Cause | None:
    numbered = list(enumerate((line for _number, line in test.lines), 1))
    # pytest marks the lines that are the failure itself, and not its source code.
    marked = [number for number, line in numbered if line.startswith("E ")]
    possible = marked or [number for number, line in numbered if not _BANNER.match(line)] or [1]
    found = [cause for cause in read(test.text, None) if cause.line in possible]
    cause = next(iter(found or read(test.text, possible[0])), None)
    if cause is None:
        return None

    def placed(quotes: list[Quote]) -> list[Quote]:
        return [Quote(line=test.lines[one["line"] - 1][0], text=one["text"]) for one in quotes]

    return replace(
        cause,
        line=test.lines[cause.line - 1][0],
        context=placed(cause.context),
        wrappers=placed(cause.wrappers),
        confidence=max(cause.confidence, _MIN_CONFIDENCE),
        is_vague=cause.is_vague or all(map(_STOCK_WORD.fullmatch, stable_words(cause.text))),
    )
