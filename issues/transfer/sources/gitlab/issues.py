"""GitLab issues, put in the shape that GitHub's have."""

from collections.abc import Iterator
from functools import partial
from itertools import count
from typing import Any
from urllib.parse import quote

from issues.models import Status
from issues.transfer.client import Client, body_of
from issues.transfer.records import Entry, Remark
from issues.transfer.remote import names
from issues.transfer.services import SERVICES
from issues.transfer.sources.repositories.listing import Issue, Page
from issues.transfer.sources.repositories.repository import Comment, Repository

API = "https://gitlab.com/api/v4"
_PAGE_SIZE = 100


def client_for(api: str, token: str) -> Client:
    return Client(api, {"Authorization": f"Bearer {token}"} if token else {})


def read(repository: Repository) -> Iterator[Entry | Remark]:
    if not repository.source.is_private and not _is_public(repository):
        yield repository.privacy_warning()
    yield from repository.earlier_claims()
    for issue in repository.changed_issues(partial(_issues, repository)):
        yield from repository.read_issue(issue, partial(_entry, repository))


def comments_on(repository: Repository, number: str) -> list[Comment]:
    """Return what people wrote, oldest first. GitLab lists its own remarks among the notes."""
    notes = []
    for page in count(1):
        found, has_more = _page(repository, f"issues/{number}/notes", page, sort="asc")
        notes += found
        if not has_more:
            break
    written = [note | {"user": _user(note["author"])} for note in notes if not note.get("system")]
    return sorted(written, key=lambda note: note["id"])


def add_comment(repository: Repository, number: str, text: str) -> Comment:
    return repository.write("POST", f"{_project(repository)}/issues/{number}/notes", text)


def edit_comment(repository: Repository, number: str, comment_id: str, text: str) -> Comment:
    address = f"{_project(repository)}/issues/{number}/notes/{comment_id}"
    return repository.write("PUT", address, text)


def _project(repository: Repository) -> str:
    return f"projects/{quote(repository.path, safe='')}"


def _is_public(repository: Repository) -> bool:
    project = repository.client.json(_project(repository))
    # Only a public project answers without a token, and that short answer names no visibility.
    is_open = project.get("visibility", "public") == "public"
    return bool(is_open) and project.get("issues_access_level") != "private"


def _issues(repository: Repository, since: str, number: int) -> Page:
    order = {"order_by": "updated_at", "sort": "asc", "updated_after": since or None}
    issues, has_more = _page(repository, "issues", number, state="all", **order)
    return Page([_as_on_github(issue) for issue in issues], has_more)


def _as_on_github(issue: dict[str, Any]) -> Issue:
    return issue | {
        "number": issue["iid"],
        "body": issue.get("description"),
        "html_url": issue.get("web_url"),
        "user": _user(issue.get("author")),
        "assignee": _user(issue.get("assignee")),
    }


def _user(user: dict[str, Any] | None) -> dict[str, Any]:
    return {"login": (user or {}).get("username")}


def _entry(repository: Repository, issue: Issue) -> Entry:
    notes = comments_on(repository, issue["number"]) if issue.get("user_notes_count", 1) else []
    # An internal note is for the project's own people, who need not be this site's maintainers.
    comments = [note for note in notes if not (note.get("internal") or note.get("confidential"))]
    status = _status(issue, repository.source.closed_as)
    return repository.entry(issue, comments, status, private=bool(issue.get("confidential")))


def _status(issue: Issue, closed_as: str) -> str:
    labels = {label.lower() for label in names(issue.get("labels"))}
    if issue["state"] != "closed":
        return Status.OPEN
    if "duplicate" in labels or (issue.get("_links") or {}).get("closed_as_duplicate_of"):
        return Status.DUPLICATE
    if issue.get("moved_to_id") or labels.intersection(SERVICES["gitlab"]["unsolved_labels"]):
        return Status.CLOSED
    return closed_as


def _page(
    repository: Repository, route: str, number: int, **query: Any
) -> tuple[list[dict[str, Any]], bool]:
    """Return a page's items, and whether more follow."""
    address = f"{_project(repository)}/{route}"
    response = repository.client.get(address, page=number, per_page=_PAGE_SIZE, **query)
    items = body_of(response)
    has_more = response.headers.get("X-Next-Page") or "next" in response.links
    return items, bool(items and has_more)
