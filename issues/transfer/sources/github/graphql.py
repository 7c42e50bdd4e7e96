"""Ask GitHub's GraphQL API about a repository."""

from typing import Any

from issues.transfer.client import MissingError, ThrottledError
from issues.transfer.records import SourceError
from issues.transfer.sources.repositories.repository import Repository

PAGE_INFO = "pageInfo { hasNextPage endCursor }"
_SPENT_LIMIT_SECONDS = 900


def request_for(repository: Repository, query: str, **variables: Any) -> tuple[str, dict[str, Any]]:
    """Return the address and the body."""
    owner, name = repository.path.split("/")
    # An Enterprise server has /api/graphql beside /api/v3.
    address = "../graphql" if repository.client.base.endswith("/v3/") else "graphql"
    return address, {"query": query, "variables": {"owner": owner, "name": name, **variables}}


def ask(repository: Repository, query: str, **variables: Any) -> Any:
    """Return the data. GraphQL reports its errors, and a spent limit, with HTTP 200."""
    reply = repository.client.query_by_post(*request_for(repository, query, **variables))
    for error in reply.get("errors") or ():
        message = f"GitHub answered: {error.get('message')}"
        if "RATE_LIMIT" in str(error.get("type")):
            raise ThrottledError(f"{message} Run it again later.", _SPENT_LIMIT_SECONDS)
        raise (MissingError if error.get("type") == "NOT_FOUND" else SourceError)(message)
    return reply["data"]
