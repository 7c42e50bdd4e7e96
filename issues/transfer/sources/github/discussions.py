"""GitHub Discussions, with their marked answers."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from issues.models import Status
from issues.transfer.posts import post_entry
from issues.transfer.records import Entry, Remark, SourceError
from issues.transfer.remote import fetched, names
from issues.transfer.sources.github.graphql import PAGE_INFO, ask
from issues.transfer.sources.github.issues import API, check_privacy, client_for
from issues.transfer.sources.repositories.repository import Repository
from issues.transfer.stamps import Stamp

__all__ = ["API", "client_for", "read"]

Node = dict[str, Any]

_POST = "id body createdAt author { login }"
_COMMENT = f"{_POST} isAnswer isMinimized deletedAt"
_LIST = f"""
query($owner: String!, $name: String!, $after: String) {{
  repository(owner: $owner, name: $name) {{
    discussions(first: 100, after: $after, orderBy: {{field: UPDATED_AT, direction: DESC}}) {{
      nodes {{ number updatedAt }} {PAGE_INFO}
    }}
  }}
}}"""
_DISCUSSION = f"""
query($owner: String!, $name: String!, $number: Int!, $after: String) {{
  repository(owner: $owner, name: $name) {{
    discussion(number: $number) {{
      {_POST} title url closed stateReason labels(first: 20) {{ nodes {{ name }} }}
      comments(first: 50, after: $after) {{
        nodes {{ {_COMMENT} replies(first: 20) {{ nodes {{ {_COMMENT} }} {PAGE_INFO} }} }}
        {PAGE_INFO}
      }}
    }}
  }}
}}"""
_MORE_REPLIES = f"""
query($id: ID!, $after: String) {{
  node(id: $id) {{
    ... on DiscussionComment {{
      replies(first: 100, after: $after) {{ nodes {{ {_COMMENT} }} {PAGE_INFO} }}
    }}
  }}
}}"""


def read(repository: Repository) -> Iterator[Entry | Remark]:
    if "Authorization" not in repository.client.headers:
        raise SourceError("GitHub shows discussions only to those who send a token.")
    changed = list(_changed(repository))
    if not repository.source.is_private:
        yield from check_privacy(repository)
    # The oldest first, so that a run which is cut short leaves no gap behind the newest stamp.
    for listed in reversed(changed):
        yield fetched(f"Discussion {listed['number']}", partial(_entry, repository, listed))


def _changed(repository: Repository) -> Iterator[Node]:
    """Yield the discussions that changed since the newest stored stamp, the newest first."""
    versions = {number: stamp.version for number, stamp in repository.source.stamps.items()}
    since = max(versions.values(), default="")
    after = None
    while True:
        page = ask(repository, _LIST, after=after)["repository"]["discussions"]
        for listed in page["nodes"]:
            if listed["updatedAt"] < since:
                return
            if versions.get(str(listed["number"])) != listed["updatedAt"]:
                yield listed
        if not (after := _next_cursor(page)):
            return


def _entry(repository: Repository, listed: Node) -> Entry:
    number = listed["number"]
    comments = []
    after = None
    while True:
        found = ask(repository, _DISCUSSION, number=number, after=after)["repository"]["discussion"]
        for comment in found["comments"]["nodes"]:
            comments += [comment, *_replies(repository, comment)]
        if not (after := _next_cursor(found["comments"])):
            break
    kept = [comment for comment in comments if not comment.get("deletedAt")]
    replies = [_post(comment) for comment in sorted(kept, key=lambda one: one["createdAt"])]
    is_answered = any(reply["accepted"] for reply in replies)
    content = {
        "source": repository.source.name,
        "external_id": str(number),
        "url": found["url"],
        "title": found["title"],
        "status": Status.RESOLVED if is_answered else _status(found),
        "labels": names((found.get("labels") or {}).get("nodes")),
        "posts": [_post(found), *replies],
    }
    return Entry(f"Discussion {number}", content, str(Stamp(listed["updatedAt"])))


def _replies(repository: Repository, comment: Node) -> Iterator[Node]:
    page = comment["replies"]
    yield from page["nodes"]
    while after := _next_cursor(page):
        page = ask(repository, _MORE_REPLIES, id=comment["id"], after=after)["node"]["replies"]
        yield from page["nodes"]


def _next_cursor(page: Node) -> str | None:
    return str(page["pageInfo"]["endCursor"]) if page["pageInfo"]["hasNextPage"] else None


def _status(discussion: Node) -> str:
    if not discussion.get("closed"):
        return Status.OPEN
    return Status.RESOLVED if discussion.get("stateReason") == "RESOLVED" else Status.CLOSED


def _post(post: Node) -> dict[str, Any]:
    is_hidden = bool(post.get("isMinimized"))
    return post_entry(
        post["body"],
        author=(post.get("author") or {}).get("login", ""),
        created_at=post["createdAt"],
        external_id=post["id"],
        accepted=bool(post.get("isAnswer")) and not is_hidden,
        hidden=is_hidden,
    )
