"""A thread from elsewhere. Each source gives entries in Dejalog's own format, which are checked into records."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import IO, Any


class SourceError(Exception):
    """Nothing more can be read from a source."""


@dataclass(frozen=True)
class Entry:
    place: str  # Where a person would look for it: "Line 12", "Issue 7".
    content: dict[str, Any]
    stamp: str = ""  # Changes whenever the thread does at its source. By default, a digest of the content.


@dataclass(frozen=True)
class BadRecord:
    place: str
    problem: str

    def __str__(self) -> str:
        return f"{self.place}: {self.problem}"


@dataclass(frozen=True)
class FileRecord:
    name: str
    open: Callable[[], IO[bytes]]


@dataclass(frozen=True)
class PostRecord:
    external_id: str
    author: str
    text: str
    created_at: datetime | None
    accepted: bool
    hidden: bool
    attachments: list[FileRecord]


@dataclass(frozen=True)
class ThreadRecord:
    place: str
    stamp: str
    source: str
    external_id: str
    url: str
    title: str
    title_is_provisional: bool
    status: str
    priority: str
    labels: list[str]
    private: bool
    hidden: bool
    assignee: str
    fixed_in: str
    duplicate_of: tuple[str, str] | None  # The master's identity.
    posts: list[PostRecord] = field(repr=False)

    @property
    def identity(self) -> tuple[str, str]:
        return self.source, self.external_id
