from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, Self, TypedDict

from issues.text.members import Members

CONFIDENT = 0.5
TITLE_LINE = 0
ENVIRONMENT_KEYS = ("chip", "toolkit", "driver", "framework", "python", "os")


class Category(StrEnum):
    ENVIRONMENT = "environment"
    VERSION_MISMATCH = "version-mismatch"
    UNSUPPORTED_OP = "unsupported-op"
    SHAPE = "shape"
    DTYPE = "dtype"
    COMPILE = "compile"
    MODEL_LOAD = "model-load"
    DEVICE = "device"
    MEMORY = "memory"
    COMMUNICATION = "communication"
    INPUT = "input"
    CRASH = "crash"
    TEST_FAILURE = "test-failure"
    OTHER = "other"


class Quote(TypedDict):
    line: int
    text: str


@dataclass(frozen=True)
class Cause:
    line: int  # From 1, in the text as sent, or TITLE_LINE.
    column: int  # From 1, in characters.
    text: str
    context: list[Quote]  # The lines around it.
    wrappers: list[Quote]  # Lines that report the same failure from further out.
    codes: list[str]
    operator: str
    category: str
    confidence: float
    repeats: int
    signature: str  # Equal for two runs of one failure.
    is_vague: bool  # The line says that something failed, but not what.
    is_symptom: bool = False  # Many faults lead to this line.
    subjects: list[str] = field(default_factory=list)  # The packages or symbols that it is about.
    frames: list[str] = field(default_factory=list)  # Signatures of the nearest stack frames.
    is_marked: bool = False  # By a person.
    member: str = ""  # The file that holds it, if the text came from an archive.
    member_line: int | None = None  # From 1, in that file.
    tests: list[str] = field(default_factory=list)  # Those that failed of it.

    @property
    def test(self) -> str | None:
        return next(iter(self.tests), None)

    def placed_in(self, members: Members) -> "Cause":
        member, member_line = members.place_of(self.line)
        return replace(self, member=member, member_line=member_line)

    def shifted(self, lines: int) -> "Cause":
        """Return a cause that was found in a stretch of a log, with the whole log's numbering."""

        def shift(quotes: list[Quote]) -> list[Quote]:
            return [Quote(line=quote["line"] + lines, text=quote["text"]) for quote in quotes]

        return replace(
            self, line=self.line + lines, context=shift(self.context), wrappers=shift(self.wrappers)
        )


@dataclass(frozen=True)
class Analysis:
    version: str
    toolchain: str | None
    environment: dict[str, str]
    causes: list[Cause]
    title: str
    is_cut_off: bool
    recognized_text: str | None = None  # Where the text was read from a picture.

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        return replace(cls(**data), causes=[Cause(**cause) for cause in data["causes"]])

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"causes": [vars(cause) for cause in self.causes]}

    @property
    def category(self) -> str:
        return self.causes[0].category if self.causes else Category.OTHER

    @property
    def likely_causes(self) -> list[Cause]:
        """The causes worth matching on: the best one, and any other that is confident."""
        return [
            cause
            for rank, cause in enumerate(self.causes)
            if rank == 0 or cause.confidence > CONFIDENT
        ]
