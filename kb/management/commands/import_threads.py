from collections.abc import Iterable
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from django.core.management import CommandError, CommandParser

from issues.models import Status
from issues.transfer import folder, jsonl, spreadsheet
from issues.transfer.files import format_of
from issues.transfer.records import BadRecord, Entry
from kb.management.importer import ImportCommand


class Command(ImportCommand):
    help = "Load threads from JSON Lines, from CSV, or from a folder of text files. Known threads are updated."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--format", choices=["jsonl", "csv"], help="by default, told from the file")
        parser.add_argument("--status", choices=Status.values, help="give every thread this status")
        parser.add_argument("--dates", choices=["dmy", "mdy"], help="how to read 01/02/2025 in CSV")
        parser.add_argument("--timezone", default="UTC", help="of CSV times that name none (default: %(default)s)")
        super().add_arguments(parser)

    def entries(self, **options: Any) -> Iterable[Entry | BadRecord]:
        path = options["file"]
        if path.is_dir():
            return folder.read(path)
        if (options["format"] or format_of(path)) == "jsonl":
            return jsonl.read(path)
        try:
            zone = ZoneInfo(options["timezone"])
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise CommandError("--timezone takes a name such as Asia/Shanghai.") from None
        day_first = options["dates"] and options["dates"] == "dmy"
        return spreadsheet.read(path, day_first=day_first, zone=zone, closed_as=options["closed_as"])

    def folder(self, **options: Any) -> Path:
        path: Path = options["file"]
        return path if path.is_dir() else path.parent
