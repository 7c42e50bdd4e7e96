"""Gitee issues."""

from collections.abc import Iterator
from functools import partial
from itertools import count
from typing import Any

from issues.models import Status
from issues.transfer.client import Client, body_of
from issues.transfer.records import Entry, Remark
from issues.transfer.sources.repositories.listing import Issue, Page
from issues.transfer.sources.repositories.repository import Comment, Repository

API = "https://gitee.com/api/v5"
_PAGE_SIZE = 100


def client_for(api: str, token: str) -> Client:
    return Client(api, {}, {"access_token": token} if token else {})


def read(repository: Repository) -> Iterator[Entry | Remark]:
    yield from repository.earlier_claims()
    needs_warning = not repository.source.is_private
    for issue in repository.changed_issues(partial(_issues, repository)):
        if needs_warning and _is_in_private_repository(issue):
            needs_warning = False
            yield repository.privacy_warning()
        yield from repository.read_issue(issue, partial(_entry, repository))


def _is_in_private_repository(issue: Issue) -> bool:
    details = issue.get("repository")
    return isinstance(details, dict) and bool(details.get("private") or details.get("internal"))


def _entry(repository: Repository, issue: Issue) -> Entry:
    comments = comments_on(repository, issue["number"]) if issue.get("comments", 1) else []
    statuses = {"closed": repository.source.closed_as, "rejected": Status.CLOSED}
    status = statuses.get(issue["state"], Status.OPEN)
    return repository.entry(issue, comments, status, private=bool(issue.get("security_hole")))


def _issues(repository: Repository, since: str, number: int) -> Page:
    query = {"state": "all", "sort": "updated", "direction": "asc", "since": since or None}
    return Page(*_page(repository.client, f"repos/{repository.path}/issues", number, **query))


def comments_on(repository: Repository, number: str) -> list[Comment]:
    comments = []
    address = f"repos/{repository.path}/issues/{number}/comments"
    for page in count(1):
        found, has_more = _page(repository.client, address, page)
        comments += found
        if not has_more:
            break
    return sorted(comments, key=lambda comment: comment["id"])


def add_comment(repository: Repository, number: str, text: str) -> Comment:
    return repository.write("POST", f"repos/{repository.path}/issues/{number}/comments", text)


def edit_comment(repository: Repository, number: str, comment_id: str, text: str) -> Comment:
    return repository.write("PATCH", f"repos/{repository.path}/issues/comments/{comment_id}", text)


def _page(
    client: Client, address: str, number: int, **query: Any
) -> tuple[list[dict[str, Any]], bool]:
    """Return a page's items, and whether more follow."""
    response = client.get(address, page=number, per_page=_PAGE_SIZE, **query)
    items = body_of(response)
    last = response.headers.get("total_page", "")
    has_more = number < int(last) if last.isdecimal() else len(items) >= _PAGE_SIZE
    return items, bool(items) and has_more
