from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from issues.models import Thread
from kb.analysis.labelled import LabelError
from kb.analyzer import analyzer
from kb.evaluation.recall import DEPTHS, recalls
from kb.evaluation.site_history import site_history
from kb.management.base import SiteCommand
from kb.matching.labelled import read_history


class Command(SiteCommand):
    help = (
        "Replay the site's confirmed links, or a labelled file, and print recall beside TF-IDF's."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", nargs="?", type=Path, help="labelled reports, as JSON Lines")

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            if options["file"]:
                history = read_history(options["file"], analyzer())
            else:
                history = site_history(Thread.objects.all())
        except LabelError as error:
            raise CommandError(error) from None
        asked, figures = recalls(history)
        if not asked:
            raise CommandError(
                "Nothing to replay: no report has a confirmed link to an earlier one."
            )
        self.stdout.write(f"Reports asked: {asked} of {len(history.reports)}")
        self.stdout.write(" " * 8 + "".join(f"{f'recall@{depth}':>11}" for depth in DEPTHS))
        for method, values in figures.items():
            self.stdout.write(f"{method:<8}" + "".join(f"{value:>11.2f}" for value in values))
