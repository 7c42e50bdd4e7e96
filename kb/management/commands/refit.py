from typing import Any

from django.core.management import CommandError, CommandParser

from kb.evaluation.refitting import TooFewLinksError, try_refit, use_weights
from kb.management.base import SiteCommand


class Command(SiteCommand):
    help = (
        'Fit what counts as "same" to this site\'s duplicates and feedback. '
        "The result is kept only if it beats the shipped model on the site's later links."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--reset", action="store_true", help="go back to the shipped model")

    def handle(self, *args: Any, **options: Any) -> None:
        if options["reset"]:
            use_weights(None)
            self.stdout.write("The site uses the shipped model.")
            return
        try:
            trial = try_refit()
        except TooFewLinksError as error:
            raise CommandError(error) from None
        self.stdout.write(
            f"Later links: {trial.same_count} same, {trial.different_count} different"
        )
        for name, marks in (("Shipped", trial.shipped), ("Refitted", trial.refitted)):
            self.stdout.write(
                f"{name}: log loss {marks.log_loss:.4f}; "
                f'"same" said rightly for {marks.same_found}, wrongly for {marks.false_same}'
            )
        if trial.is_better:
            use_weights(trial.weights)
            self.stdout.write("The refitted model is better, and the site now uses it.")
        else:
            use_weights(None)
            self.stdout.write("The refitted model is no better. The site uses the shipped one.")
