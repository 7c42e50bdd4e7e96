"""GitHub issues, oldest change first, so that the newest stamp says where to go on."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from issues.models import Status
from issues.transfer.client import Client, body_of
from issues.transfer.records import BadRecord, Entry
from issues.transfer.remote import Stamps, fetched, in_utc, issue_entry

API = "https://api.github.com"
_DUPLICATE = re.compile(r"^duplicate of #(\d+)", re.IGNORECASE | re.MULTILINE)
_UNSOLVED_LABELS = {"wontfix", "invalid", "stale"}


def client_for(api: str, token: str) -> Client:
    headers = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
    return Client(api, headers | ({"Authorization": f"Bearer {token}"} if token else {}))


def read(client: Client, repository: str, source: str, known: Stamps, closed_as: str) -> Iterator[Entry | BadRecord]:
    def thread(issue: dict[str, Any]) -> dict[str, Any]:
        address = f"repos/{repository}/issues/{issue['number']}/comments"
        content = issue_entry(source, issue, list(_pages(client, address)) if issue.get("comments", 1) else [])
        status = _status(issue, {label.lower() for label in content["labels"]}, closed_as)
        masters = [number for post in content["posts"] for number in _DUPLICATE.findall(post["text"])]
        return content | {
            "status": status,
            "duplicate_of": masters[-1] if masters and status == Status.DUPLICATE else "",
        }

    since = max(known.values(), default=None)
    for issue in _pages(
        client, f"repos/{repository}/issues", state="all", sort="updated", direction="asc", since=since
    ):
        stamp = in_utc(issue["updated_at"])
        if "pull_request" not in issue and known.get(str(issue["number"])) != stamp:
            yield fetched(f"Issue {issue['number']}", stamp, partial(thread, issue))


def _pages(client: Client, address: str, **query: Any) -> Iterator[dict[str, Any]]:
    response = client.get(address, per_page=100, **query)
    yield from body_of(response)
    while "next" in response.links:
        response = client.get(response.links["next"]["url"])
        yield from body_of(response)


def _status(issue: dict[str, Any], labels: set[str], closed_as: str) -> str:
    reason = issue.get("state_reason")
    if issue["state"] == "open":
        return Status.OPEN
    if reason == "duplicate" or "duplicate" in labels:
        return Status.DUPLICATE
    if reason == "not_planned" or labels & _UNSOLVED_LABELS:
        return Status.CLOSED
    return Status.RESOLVED if reason == "completed" else closed_as
