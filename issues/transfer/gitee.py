"""Gitee issues, oldest change first, so that the newest stamp says where to go on."""

from collections.abc import Iterator
from functools import partial
from itertools import count
from typing import Any

from issues.models import Status
from issues.transfer.client import Client, body_of
from issues.transfer.records import BadRecord, Entry
from issues.transfer.remote import Stamps, fetched, in_utc, issue_entry

API = "https://gitee.com/api/v5"
_PAGE_SIZE = 100


def client_for(api: str, token: str) -> Client:
    return Client(api, {}, {"access_token": token} if token else {})


def read(client: Client, repository: str, source: str, known: Stamps, closed_as: str) -> Iterator[Entry | BadRecord]:
    def thread(issue: dict[str, Any]) -> dict[str, Any]:
        address = f"repos/{repository}/issues/{issue['number']}/comments"
        comments = sorted(_pages(client, address), key=lambda post: post["id"]) if issue.get("comments", 1) else []
        status = {"closed": closed_as, "rejected": Status.CLOSED}.get(issue["state"], Status.OPEN)
        return issue_entry(source, issue, comments) | {"status": status}

    since = max(known.values(), default=None)
    # Listed whole before any comment is fetched: an issue that changed meanwhile would shift the later pages.
    listed = list(
        _pages(client, f"repos/{repository}/issues", state="all", sort="updated", direction="asc", since=since)
    )
    for issue in listed:
        if known.get(str(issue["number"])) != (stamp := in_utc(issue["updated_at"])):
            yield fetched(f"Issue {issue['number']}", stamp, partial(thread, issue))


def _pages(client: Client, address: str, **query: Any) -> Iterator[dict[str, Any]]:
    for page in count(1):
        response = client.get(address, page=page, per_page=_PAGE_SIZE, **query)
        yield from (items := body_of(response))
        last = response.headers.get("total_page", "")
        if not items or (page >= int(last) if last.isdecimal() else len(items) < _PAGE_SIZE):
            return
