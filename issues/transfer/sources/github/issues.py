"""GitHub issues."""

from collections.abc import Iterator
from functools import partial
from itertools import chain, islice
from urllib.parse import parse_qs, urlsplit

import requests

from issues.models import Status
from issues.transfer.client import Client, body_of
from issues.transfer.records import Caution, Entry, PrivacyCaution, Remark, Restriction
from issues.transfer.remote import names
from issues.transfer.services import SERVICES
from issues.transfer.sources.github.minimised import Minimised, minimised_comments
from issues.transfer.sources.repositories.listing import Issue, Page
from issues.transfer.sources.repositories.repository import Comment, Repository

API = "https://api.github.com"
_PAGE_SIZE = 100


def client_for(api: str, token: str) -> Client:
    headers = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
    return Client(api, headers | ({"Authorization": f"Bearer {token}"} if token else {}))


def read(repository: Repository) -> Iterator[Entry | Remark]:
    source = repository.source
    issues = repository.changed_issues(partial(_issues, repository))
    # Asked for first, so that a wrong name or token is reported as that.
    first = list(islice(issues, 1))
    if not source.is_private:
        yield from check_privacy(repository)
    minimised = minimised_comments(repository) if source.rechecks_old_threads else {}
    if minimised is None:
        yield Caution(
            repository.path, "The server did not list the minimised comments, so some may be shown."
        )
        minimised = {}
    for number, comment_ids in minimised.items():
        yield Restriction(
            f"Issue {number}", (source.name, number), hidden_posts=frozenset(comment_ids)
        )
    yield from repository.earlier_claims()
    for issue in chain(first, issues):
        yield from repository.read_issue(issue, partial(_entry, repository, minimised))


def check_privacy(repository: Repository) -> Iterator[Caution]:
    details = repository.client.optional(f"repos/{repository.path}")
    if not isinstance(details, dict) or "private" not in details:
        if "Authorization" in repository.client.headers:  # What needs no token is public already.
            yield PrivacyCaution(
                repository.path,
                "The server did not say whether this is private. If so, add --private.",
            )
    elif details["private"] or details.get("visibility", "public") != "public":
        yield repository.privacy_warning()


def _issues(repository: Repository, since: str, number: int) -> Page:
    query = {"state": "all", "sort": "updated", "direction": "asc", "since": since or None}
    page = number if number > 1 else None
    response = repository.client.get(
        f"repos/{repository.path}/issues", per_page=_PAGE_SIZE, page=page, **query
    )
    return _page(repository.client, response)


def _page(client: Client, response: requests.Response) -> Page:
    onward = response.links.get("next", {}).get("url", "")
    query = parse_qs(urlsplit(onward).query)
    is_by_number = "page" in query and "after" not in query
    if onward and not is_by_number:
        return Page(
            body_of(response), has_more=True, read_next=lambda: _page(client, client.get(onward))
        )
    return Page(body_of(response), has_more=bool(onward))


def _entry(repository: Repository, minimised: Minimised, issue: Issue) -> Entry:
    comments = comments_on(repository, issue["number"]) if issue.get("comments", 1) else []
    minimised_ids = minimised.get(str(issue["number"]), set())
    for comment in comments:
        comment["minimized"] = comment.get("minimized") or str(comment["id"]) in minimised_ids
    return repository.entry(issue, comments, _status(issue, repository.source.closed_as))


def comments_on(repository: Repository, number: str) -> list[Comment]:
    address = f"repos/{repository.path}/issues/{number}/comments"
    return list(repository.client.linked_items(address, per_page=_PAGE_SIZE))


def add_comment(repository: Repository, number: str, text: str) -> Comment:
    return repository.write("POST", f"repos/{repository.path}/issues/{number}/comments", text)


def edit_comment(repository: Repository, number: str, comment_id: str, text: str) -> Comment:
    return repository.write("PATCH", f"repos/{repository.path}/issues/comments/{comment_id}", text)


def _status(issue: Issue, closed_as: str) -> str:
    reason = issue.get("state_reason")
    labels = {label.lower() for label in names(issue.get("labels"))}
    if issue["state"] == "open":
        return Status.OPEN
    if reason == "duplicate" or "duplicate" in labels:
        return Status.DUPLICATE
    if reason == "not_planned" or labels.intersection(SERVICES["github"]["unsolved_labels"]):
        return Status.CLOSED
    return Status.RESOLVED if reason == "completed" else closed_as
