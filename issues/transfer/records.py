"""A thread from elsewhere, checked and ready to store. Every import source produces these."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class PostRecord:
    external_id: str
    author: str
    text: str
    created_at: datetime | None
    accepted: bool


@dataclass(frozen=True)
class ThreadRecord:
    source: str
    external_id: str
    title: str
    posts: list[PostRecord]
    status: str
    labels: list[str]
    private: bool = False
    assignee: str = ""
    fixed_in: str = ""
    duplicate_of: str = ""  # An external id in the same source.


@dataclass(frozen=True)
class BadRecord:
    line: int
    problem: str
