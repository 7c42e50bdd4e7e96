"""What the import commands share."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from django.core.management import CommandError, CommandParser
from tqdm import tqdm

from issues.models import Space, Status
from issues.transfer.checking import checked
from issues.transfer.client import Client
from issues.transfer.downloads import FileSite
from issues.transfer.records import BadRecord, Caution, Entry, Remark, Restriction, SourceError
from issues.transfer.remote import Source
from issues.transfer.sources.repositories.repository import (
    Repository,
    is_repository_path,
    source_name_of,
    web_host,
)
from kb.management.base import SiteCommand
from kb.management.embedding import fill_with_progress
from kb.pipeline.importing import Import


class ImportCommand(SiteCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--dry-run", action="store_true", help="check and count, and store nothing"
        )
        parser.add_argument("--private", action="store_true", help="make the threads private")
        parser.add_argument("--space", help="the short name of the space to put the threads in")
        parser.add_argument("--source", help="the name that, with each thread's id, identifies it")
        parser.add_argument(
            "--full", action="store_true", help="also update threads that seem unchanged"
        )
        parser.add_argument(
            "--fetch-files", action="store_true", help="download the files attached at the source"
        )
        parser.add_argument(
            "--closed-as",
            choices=[Status.CLOSED.value, Status.RESOLVED.value],
            default=Status.CLOSED.value,
            help="the status of what was closed with no reason given (default: %(default)s)",
        )

    def entries(self, **options: Any) -> Iterable[Entry | Remark]:
        raise NotImplementedError

    def file_site(self, **options: Any) -> FileSite:
        raise NotImplementedError

    def folder(self, **options: Any) -> Path | None:
        return None

    def source_name(self, **options: Any) -> str | None:
        """Return the source's name, or None if each entry names its own."""
        return None

    def handle(self, *args: Any, **options: Any) -> None:
        if options["space"] and not Space.objects.filter(slug=options["space"]).exists():
            raise CommandError(
                f"There is no space {options['space']!r}. An admin must make it first."
            )
        job = Import(self._show, self._show, is_dry=options["dry_run"], is_full=options["full"])
        given = {
            name: options[name]
            for name in ("source", "private", "status", "space")
            if options.get(name)
        }
        try:
            job.file_site = self.file_site(**options) if options["fetch_files"] else None
            entries = tqdm(self.entries(**options), unit=" threads", disable=None, leave=False)
            job.run(checked(_overridden(entries, given), self.folder(**options)))
            job.fetch_files(self.source_name(**options))
            if not job.is_dry and (problem := fill_with_progress()):
                self.stderr.write(problem)
        except SourceError as error:
            raise CommandError(error) from None
        except KeyboardInterrupt:
            raise CommandError("Stopped. Run it again to go on from here.") from None
        finally:
            counts = f"added: {job.added}, updated: {job.updated}, unchanged: {job.unchanged}."
            self.stdout.write(
                f"Dry run. Threads that would be {counts}" if job.is_dry else f"Threads {counts}"
            )
            if job.file_site and not job.is_dry:
                self.stdout.write(f"Files fetched: {job.files}.")
        if job.closed_with_fix and options["closed_as"] == Status.CLOSED:
            self.stdout.write(
                f"Closed threads that seem to hold a fix: {job.closed_with_fix}. "
                "Only resolved threads are offered. If closed means solved at the source, "
                "run this again with --full --closed-as resolved."
            )
        if job.problems:
            raise CommandError(f"Records with problems: {job.problems}.")

    def _show(self, remark: BadRecord | Caution) -> None:
        with tqdm.external_write_mode():
            self.stderr.write(str(remark))


class ServiceCommand(ImportCommand):
    """Reads another service, and only the threads that changed there."""

    def client(self, **options: Any) -> Client:
        raise NotImplementedError

    def source_name(self, **options: Any) -> str:
        raise NotImplementedError

    def read(
        self, client: Client, source: Source, options: dict[str, Any]
    ) -> Iterable[Entry | Remark]:
        raise NotImplementedError

    def entries(self, **options: Any) -> Iterable[Entry | Remark]:
        client = self.client(**options)
        name = self.source_name(**options)
        source = Source(
            name, options["closed_as"], is_private=options["private"], is_full=options["full"]
        )
        if source.is_private:
            for external_id in source.public_ids():
                yield Restriction(f"Thread {external_id}", (name, external_id), private=True)
        yield from self.read(client, source, options)


class RepositoryCommand(ServiceCommand):
    service: Any  # The module that reads it.
    service_name: str
    token_variable: str
    has_subgroups = False
    source_suffix = ""

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("repository", help="OWNER/NAME")
        parser.add_argument(
            "--api-url", default=self.service.API, help="for your own server (default: %(default)s)"
        )
        super().add_arguments(parser)

    def client(self, **options: Any) -> Client:
        if not is_repository_path(options["repository"], has_subgroups=self.has_subgroups):
            raise CommandError(f"Name the repository as OWNER/NAME, not {options['repository']!r}.")
        client: Client = self.service.client_for(
            options["api_url"], os.environ.get(self.token_variable, "").strip()
        )
        return client

    def source_name(self, **options: Any) -> str:
        usual = source_name_of(options["api_url"], options["repository"]) + self.source_suffix
        return str(options["source"] or usual)

    def read(
        self, client: Client, source: Source, options: dict[str, Any]
    ) -> Iterable[Entry | Remark]:
        yield from self.service.read(Repository(client, options["repository"], source))

    def file_site(self, **options: Any) -> FileSite:
        client = self.client(**options)
        website = f"{urlsplit(client.base).scheme}://{web_host(client.base)}"
        headers = {name: value for name, value in client.headers.items() if name == "Authorization"}
        return FileSite([self.service_name], [client.base, website], headers, client.query)


def _overridden(
    entries: Iterable[Entry | Remark], given: dict[str, Any]
) -> Iterator[Entry | Remark]:
    try:
        for entry in entries:
            yield _with_options(entry, given) if given and isinstance(entry, Entry) else entry
    except (KeyError, TypeError) as error:
        raise SourceError(
            f"The service's list has an unexpected shape: {error!r}. Check the address."
        ) from None


def _with_options(entry: Entry, given: dict[str, Any]) -> Entry:
    origin = entry.origin
    if origin and "source" in given:
        origin = replace(origin, is_named=True, former_source="")
    return replace(entry, content=entry.content | given, origin=origin)
