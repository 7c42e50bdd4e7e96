"""From a connection to the importer that reads its service."""

from collections.abc import Iterable
from types import ModuleType
from urllib.parse import urlsplit

from django.utils.translation import gettext as _

from issues.errors import RefusalError
from issues.transfer.records import Entry, Remark
from issues.transfer.remote import Source
from issues.transfer.sources.discourse import topics
from issues.transfer.sources.gitee import issues as gitee
from issues.transfer.sources.github import discussions
from issues.transfer.sources.github import issues as github
from issues.transfer.sources.gitlab import issues as gitlab
from issues.transfer.sources.repositories.repository import (
    Repository,
    is_repository_path,
    source_name_of,
    web_host,
)
from kb.integrations.tokens import unseal
from kb.models import Connection

Kind = Connection.Kind

# Each service's module, and where a server of one's own has its API.
_REPOSITORIES: dict[str, tuple[ModuleType, str]] = {
    Kind.GITHUB: (github, "/api/v3"),
    Kind.DISCUSSIONS: (discussions, "/api/v3"),
    Kind.GITLAB: (gitlab, "/api/v4"),
    Kind.GITEE: (gitee, "/api/v5"),
}
TAKING_REPLIES = (Kind.GITHUB, Kind.GITLAB, Kind.GITEE)
_PAGES_OF_A_REPOSITORY = (".git", "/issues", "/discussions", "/-")


def source_name(kind: str, address: str) -> str:
    """Return the name that the import commands give the same source, so that both can be used."""
    if kind == Kind.DISCOURSE:
        return address.split("://")[1].strip("/").lower()
    name = source_name_of(_api(kind, address), _path(kind, address))
    return f"{name}/discussions" if kind == Kind.DISCUSSIONS else name


def entries_of(connection: Connection, source: Source) -> Iterable[Entry | Remark]:
    if connection.kind == Kind.DISCOURSE:
        key = unseal(connection.sealed_token)
        client = topics.client_for(connection.address, key, "system").unattended()
        return topics.Forum(client, source).read()
    entries: Iterable[Entry | Remark] = service_of(connection).read(
        repository_of(connection, source)
    )
    return entries


def service_of(connection: Connection) -> ModuleType:
    return _REPOSITORIES[connection.kind][0]


def repository_of(connection: Connection, source: Source) -> Repository:
    api = _api(connection.kind, connection.address)
    client = service_of(connection).client_for(api, unseal(connection.sealed_token))
    return Repository(client.unattended(), _path(connection.kind, connection.address), source)


def _api(kind: str, address: str) -> str:
    service, route = _REPOSITORIES[kind]
    parts = urlsplit(address)
    is_hosted = parts.netloc.lower().removeprefix("www.") == web_host(service.API)
    return str(service.API) if is_hosted else f"{parts.scheme}://{parts.netloc}{route}"


def _path(kind: str, address: str) -> str:
    path = urlsplit(address).path.strip("/")
    for page in _PAGES_OF_A_REPOSITORY:
        if path.removesuffix(page).count("/"):
            path = path.removesuffix(page)
    if not is_repository_path(path, has_subgroups=kind == Kind.GITLAB):
        message = _("Give the repository's address, such as https://github.com/owner/name.")
        raise RefusalError(message, "address")
    return path
