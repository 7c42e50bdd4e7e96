from typing import Any

from issues.actions.imports import remove_demo
from kb.management.base import SiteCommand


class Command(SiteCommand):
    help = "Delete the demo threads, with any replies to them."

    def handle(self, *args: Any, **options: Any) -> None:
        self.stdout.write(f"Demo threads removed: {remove_demo()}.")
