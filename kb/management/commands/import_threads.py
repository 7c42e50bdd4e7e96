from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from issues.transfer import jsonl
from kb.importing import import_threads
from kb.management.base import SiteCommand


class Command(SiteCommand):
    help = "Load threads from a JSON Lines file, plain or gzip. Known threads are updated."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            report = import_threads(jsonl.read(options["file"]))
        except OSError as error:
            raise CommandError(f"Cannot read {options['file']}: {error.strerror}.") from None
        for problem in report.problems:
            self.stderr.write(problem)
        self.stdout.write(f"Threads added: {report.added}, updated: {report.updated}.")
        if report.problems:
            raise CommandError(f"Records with problems: {len(report.problems)}. The others are stored.")
