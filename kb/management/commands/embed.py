from typing import Any

from django.conf import settings
from django.core.management import CommandError, CommandParser

from kb.management.base import SiteCommand
from kb.management.embedding import fill_with_progress
from kb.meaning import storing


class Command(SiteCommand):
    help = "Embed the threads that have no vector from the site's model."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--no-progress", action="store_true", help="show no progress bar")

    def handle(self, *args: Any, **options: Any) -> None:
        if not settings.EMBEDDING_MODEL:
            raise CommandError("Set DEJALOG_EMBEDDING_MODEL first.")
        try:
            if problem := fill_with_progress(is_quiet=options["no_progress"]):
                raise CommandError(problem)
        except KeyboardInterrupt:
            raise CommandError("Stopped. Run it again to go on from here.") from None
        self.stdout.write(f"Threads that can be found by meaning: {storing.current().count()}.")
