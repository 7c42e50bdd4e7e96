"""What the import commands share."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from django.core.management import CommandError, CommandParser
from tqdm import tqdm

from issues.models import Status, Thread
from issues.transfer.checking import checked
from issues.transfer.records import BadRecord, Entry, SourceError
from issues.transfer.remote import Stamps
from kb.importing import Import
from kb.management.base import SiteCommand


class ImportCommand(SiteCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--dry-run", action="store_true", help="check and count, and store nothing")
        parser.add_argument("--private", action="store_true", help="make the threads private")
        parser.add_argument("--source", help="the name that, with each thread's id, identifies it")
        parser.add_argument("--full", action="store_true", help="also update threads that seem unchanged")
        parser.add_argument(
            "--closed-as",
            choices=[Status.CLOSED.value, Status.RESOLVED.value],
            default=Status.CLOSED.value,
            help="the status of what was closed with no reason given (default: %(default)s)",
        )

    def entries(self, **options: Any) -> Iterable[Entry | BadRecord]:
        raise NotImplementedError

    def folder(self, **options: Any) -> Path | None:
        return None

    def handle(self, *args: Any, **options: Any) -> None:
        job = Import(self._show, is_dry=options["dry_run"], is_full=options["full"])
        given = {name: options[name] for name in ("source", "private", "status") if options.get(name)}
        try:
            entries = tqdm(self.entries(**options), unit=" threads", disable=None, leave=False)
            job.run(checked(_overridden(entries, given), self.folder(**options)))
        except SourceError as error:
            raise CommandError(error) from None
        except KeyboardInterrupt:
            raise CommandError("Stopped. Run it again to go on from here.") from None
        finally:
            counts = f"added: {job.added}, updated: {job.updated}, unchanged: {job.unchanged}."
            self.stdout.write(f"Dry run. Threads that would be {counts}" if job.is_dry else f"Threads {counts}")
        if job.problems:
            raise CommandError(f"Records with problems: {job.problems}.")

    def known(self, source: str, options: dict[str, Any]) -> Stamps:
        stamped = Thread.objects.filter(source=source).exclude(source_stamp="")
        return {} if options["full"] else dict(stamped.values_list("external_id", "source_stamp"))

    def _show(self, problem: BadRecord) -> None:
        with tqdm.external_write_mode():
            self.stderr.write(str(problem))


class RepositoryCommand(ImportCommand):
    service: Any  # The module that reads it.
    token_variable: str

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("repository", help="OWNER/NAME")
        parser.add_argument("--api-url", default=self.service.API, help="for your own server (default: %(default)s)")
        super().add_arguments(parser)

    def entries(self, **options: Any) -> Iterable[Entry | BadRecord]:
        repository, api = options["repository"], options["api_url"]
        if not re.fullmatch(r"\w[\w.-]*/[\w.-]+", repository):
            raise CommandError(f"Name the repository as OWNER/NAME, not {repository!r}.")
        client = self.service.client_for(api, os.environ.get(self.token_variable, "").strip())
        source = options["source"] or f"{(urlsplit(api).hostname or '').removeprefix('api.')}/{repository.lower()}"
        known = self.known(source, options)
        yield from self.service.read(client, repository, source, known, options["closed_as"])


def _overridden(entries: Iterable[Entry | BadRecord], given: dict[str, Any]) -> Iterator[Entry | BadRecord]:
    try:
        for entry in entries:
            yield replace(entry, content=entry.content | given) if isinstance(entry, Entry) else entry
    except (KeyError, TypeError) as error:
        raise SourceError(f"The service's list has an unexpected shape: {error!r}. Check the address.") from None
