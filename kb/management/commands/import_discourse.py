import os
from collections.abc import Iterable
from typing import Any

from django.core.management import CommandParser

from issues.transfer import discourse
from issues.transfer.records import BadRecord, Entry
from kb.management.importer import ImportCommand


class Command(ImportCommand):
    help = "Load a forum's topics, or what changed. A key goes in DISCOURSE_API_KEY and DISCOURSE_API_USERNAME."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("url", help="the forum's address")
        super().add_arguments(parser)

    def entries(self, **options: Any) -> Iterable[Entry | BadRecord]:
        key, user = os.environ.get("DISCOURSE_API_KEY", ""), os.environ.get("DISCOURSE_API_USERNAME", "system")
        client = discourse.client_for(options["url"], key.strip(), user)
        source = options["source"] or client.base.split("://")[1].strip("/").lower()
        return discourse.read(client, source, self.known(source, options), options["closed_as"])
