from typing import NamedTuple


class FailedTest(NamedTuple):
    name: str
    lines: list[tuple[int, str]]  # What it printed, each line with its number in the text as sent.

    @property
    def text(self) -> str:
        return "\n".join(line for _number, line in self.lines)

    @property
    def base_name(self) -> str:
        """Its name without its module, class and parameters."""
        return self.name.partition("[")[0].rpartition(".")[2]


class TestReport(NamedTuple):
    """The stretch of a text in which a test runner reports, and the tests that failed there."""

    lines: range
    failed: list[FailedTest]
    is_xml: bool = False
