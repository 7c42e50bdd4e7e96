import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from django.core.management import CommandError, CommandParser

from kb import database
from kb.backup.restoring import restore
from kb.management.base import SiteCommand


class Command(SiteCommand):
    help = (
        "Fill an empty site from a backup, made on either database by this or an earlier version."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", help="the backup, or - for standard input")

    def prepare(self) -> None:
        self.only_server = database.server_lock()

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            with _on_disk(options["file"]) as path:
                restore(path)
        except OSError as error:
            raise CommandError(f"Cannot restore {options['file']}: {error}") from None
        self.stdout.write("Restored. Start the site.")


@contextmanager
def _on_disk(name: str) -> Iterator[Path]:
    """A zip file is read from its end, which a pipe does not allow."""
    if name != "-":
        yield Path(name)
        return
    with NamedTemporaryFile(prefix="standard-input-") as copy:
        shutil.copyfileobj(sys.stdin.buffer, copy)
        copy.flush()
        yield Path(copy.name)
