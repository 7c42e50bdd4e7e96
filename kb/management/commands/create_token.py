from typing import Any

from django.core.management import CommandParser

from issues.actions.accounts import create_token
from issues.models import Role
from kb.management.base import SiteCommand


class Command(SiteCommand):
    help = "Print a new API token for a user, creating the user if needed."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("user")
        parser.add_argument(
            "--role", choices=Role.values, help="the user's role (default: unchanged, or member)"
        )
        parser.add_argument("--space", default="", help="limit the token to this space")

    def handle(self, *args: Any, **options: Any) -> None:
        user, token = create_token(options["user"], options["role"], options["space"])
        self.stderr.write(
            f"Token for {user} ({user.role}). It is shown only this once.", style_func=str
        )
        self.stdout.write(token)
