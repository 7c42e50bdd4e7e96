"""What the importers of other services share."""

from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from typing import Any

from issues.transfer.client import MissingError
from issues.transfer.posts import post_entry
from issues.transfer.records import BadRecord, Entry

Stamps = Mapping[str, str]  # Of the threads already imported from a source, by external id.


def fetched(place: str, stamp: str, content: Callable[[], dict[str, Any]]) -> Entry | BadRecord:
    """One thread that is gone or oddly shaped does not stop the others."""
    try:
        return Entry(place, content(), stamp)
    except MissingError as error:
        return BadRecord(place, str(error))
    except (KeyError, TypeError, AttributeError, IndexError) as error:
        return BadRecord(place, f"The reply has an unexpected shape: {error!r}.")


def in_utc(time: str) -> str:
    """So that stamps sort in time order."""
    return f"{datetime.fromisoformat(time).astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"


def names(labels: list[Any] | None) -> list[str]:
    return [label if isinstance(label, str) else label["name"] for label in labels or ()]


def login(user: dict[str, Any] | None) -> str:
    return str((user or {}).get("login") or "")


def issue_entry(source: str, issue: dict[str, Any], comments: list[dict[str, Any]]) -> dict[str, Any]:
    """GitHub and Gitee give issues and comments the same shape."""
    posts = [
        post_entry(
            post.get("body"), author=login(post.get("user")), created_at=post["created_at"], external_id=post["id"]
        )
        for post in [issue, *comments]
    ]
    return {
        "source": source,
        "external_id": str(issue["number"]),
        "url": issue.get("html_url"),
        "title": issue["title"],
        "labels": names(issue.get("labels")),
        "assignee": login(issue.get("assignee")),
        "posts": posts,
    }
