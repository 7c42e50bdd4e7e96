"""Find the comments that a GitHub repository has minimised.

Minimising a comment need not mark its issue as changed, so each run asks about every issue.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from issues.transfer.client import ThrottledError
from issues.transfer.records import SourceError
from issues.transfer.sources.github.graphql import PAGE_INFO, request_for
from issues.transfer.sources.repositories.repository import Repository

Minimised = dict[str, set[str]]  # Comment ids, by issue number.

_COMMENT_FIELDS = f"nodes {{ fullDatabaseId isMinimized }} {PAGE_INFO}"
_ISSUES = f"""
query($owner: String!, $name: String!, $after: String) {{
  repository(owner: $owner, name: $name) {{
    issues(first: 100, after: $after) {{
      nodes {{ number comments(first: 100) {{ {_COMMENT_FIELDS} }} }} {PAGE_INFO}
    }}
  }}
}}"""
_MORE_COMMENTS = f"""
query($owner: String!, $name: String!, $number: Int!, $after: String) {{
  repository(owner: $owner, name: $name) {{
    issue(number: $number) {{ comments(first: 100, after: $after) {{ {_COMMENT_FIELDS} }} }}
  }}
}}"""


def minimised_comments(repository: Repository) -> Minimised | None:
    """Return the minimised comments' ids by issue, or None if the server does not say."""
    # GraphQL needs a token. REST needs far more requests, and only newer servers say it there.
    has_token = "Authorization" in repository.client.headers
    minimised = defaultdict(set)
    try:
        for number, comment_id in _by_graphql(repository) if has_token else _by_rest(repository):
            minimised[number].add(comment_id)
    except ThrottledError:
        raise
    except (SourceError, KeyError, TypeError):
        return None
    return dict(minimised)


def _by_graphql(repository: Repository) -> Iterator[tuple[str, str]]:
    after = None
    while True:
        issues = _query(repository, _ISSUES, after=after)["issues"]
        for issue in issues["nodes"]:
            for comment in _comments(repository, issue):
                if comment["isMinimized"]:
                    yield str(issue["number"]), str(comment["fullDatabaseId"])
        if not issues["pageInfo"]["hasNextPage"]:
            return
        after = issues["pageInfo"]["endCursor"]


def _comments(repository: Repository, issue: dict[str, Any]) -> Iterator[dict[str, Any]]:
    comments = issue["comments"]
    yield from comments["nodes"]
    while comments["pageInfo"]["hasNextPage"]:
        after = comments["pageInfo"]["endCursor"]
        reply = _query(repository, _MORE_COMMENTS, number=issue["number"], after=after)
        comments = reply["issue"]["comments"]
        yield from comments["nodes"]


def _query(repository: Repository, query: str, **variables: Any) -> Any:
    address, body = request_for(repository, query, **variables)
    return repository.client.optional(address, body=body)["data"]["repository"]


def _by_rest(repository: Repository) -> Iterator[tuple[str, str]]:
    address = f"repos/{repository.path}/issues/comments"
    # A first import reads every comment anyway, and each says whether it is minimised.
    has_stored_issues = bool(repository.source.stamps)
    sample = repository.client.optional(address, per_page=1)
    if any("minimized" not in comment for comment in sample):
        raise SourceError("The server is too old to say.")
    if has_stored_issues:
        for comment in repository.client.linked_items(address, per_page=100):
            if comment["minimized"]:
                yield comment["issue_url"].rpartition("/")[2], str(comment["id"])
