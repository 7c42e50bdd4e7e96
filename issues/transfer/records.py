"""Threads from elsewhere. Sources give entries in the import format, which become records."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum, auto
from typing import IO, Any

Identity = tuple[str, str]  # A source's name, and a thread's id there.


class SourceError(Exception):
    """Nothing more can be read from a source."""


@dataclass(frozen=True)
class Origin:
    """The file or folder that an entry was read from.

    Unlike a service's ids, its ids may be in use for other threads too.
    """

    class Kind(Enum):
        JSON_LINES = auto()
        SHEET = auto()
        FOLDER = auto()

    kind: Kind
    path_digest: str = ""
    former_source: str = ""  # What release 0.1 called this source.
    is_named: bool = False  # The operator named the source, and so vouches for its ids.
    is_id_repeated: bool = False


@dataclass(frozen=True)
class FileLink:
    name: str
    url: str


@dataclass(frozen=True)
class Entry:
    place: str  # Where a person would look for it: "Line 12", "Issue 7".
    content: dict[str, Any]
    # Changes whenever the thread does at its source. By default, a digest of the content.
    stamp: str = ""
    origin: Origin | None = None
    # The ids of posts that the source hides, and whose text is not given.
    withheld: frozenset[str] = frozenset()
    file_links: tuple[FileLink, ...] = ()  # Files of the question that its text does not link to.
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class BadRecord:
    place: str
    problem: str

    def __str__(self) -> str:
        return f"{self.place}: {self.problem}"


@dataclass(frozen=True)
class Caution:
    """A warning: something the operator should know, which does not make the import fail."""

    place: str
    text: str

    def __str__(self) -> str:
        return f"{self.place}: Warning: {self.text}"


class PrivacyCaution(Caution):
    """The source may be private, and the import would make its threads public."""


@dataclass(frozen=True)
class Restriction:
    """What the source keeps from the public in a thread that is not read again."""

    place: str
    identity: Identity
    private: bool = False
    hidden_posts: frozenset[str] = frozenset()


@dataclass(frozen=True)
class DuplicateClaim:
    """A reply's claim that its thread repeats another. It counts once that other is stored."""

    place: str
    identity: Identity
    master: Identity
    is_new: bool = True


# What a source gives besides its threads.
Remark = BadRecord | Caution | Restriction | DuplicateClaim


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
    internal: bool
    ruled_out: bool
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
    space: str  # A slug, or empty for no wish.
    space_settings: dict[str, Any] | None  # By which to make that space, if it is missing.
    assignee: str
    fixed: bool
    answered_in_question: bool
    fixed_in: str
    duplicate_of: Identity | None  # The master.
    posts: list[PostRecord] = field(repr=False)
    origin: Origin | None
    withheld: frozenset[str]
    file_links: tuple[FileLink, ...]
    warnings: tuple[str, ...]
    space_id: int | None = None  # Set once its space is found.

    @property
    def identity(self) -> Identity:
        return self.source, self.external_id


def digest(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, default=str).encode()).hexdigest()[:20]
