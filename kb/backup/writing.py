import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from django.apps import apps
from django.conf import settings
from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from issues.models import Attachment
from issues.transfer.files import appearing_whole
from kb.backup import sequences, tables

FORMAT = 1


def write(path: Path) -> list[str]:
    """Write a backup, and return the names of the attachments whose files were missing."""
    with (
        appearing_whole(path) as file,
        ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive,
        _snapshot(),
    ):
        migrations = MigrationLoader(connection).graph.leaf_nodes()
        manifest = {
            "format": FORMAT,
            "made_at": timezone.now().isoformat(),
            "migrations": migrations,
            "last_ids": sequences.last_ids(),
        }
        archive.writestr("manifest.json", json.dumps(manifest))
        # Files first, to leave the least time for someone to delete one that the snapshot holds.
        missing = [
            str(found) for found in Attachment.objects.iterator() if not _add_files(archive, found)
        ]
        for model in tables.models_in(apps):
            with archive.open(
                f"tables/{model._meta.db_table}.jsonl", "w", force_zip64=True
            ) as entry:
                entry.writelines(tables.lines_of(model))
        archive.writestr("data/secret-key", settings.SECRET_KEY)
        for pack in sorted(settings.PACKS_DIR.glob("*.toml")):
            archive.write(pack, f"data/packs/{pack.name}")
        if settings.GLOSSARY_FILE.exists():
            archive.write(settings.GLOSSARY_FILE, "data/glossary.toml")
    return missing


def _add_files(archive: ZipFile, attachment: Attachment) -> bool:
    try:
        for name in attachment.stored_names:
            with (
                default_storage.open(name) as source,
                archive.open(f"files/{name}", "w", force_zip64=True) as entry,
            ):
                shutil.copyfileobj(source, entry)
    except FileNotFoundError:
        return False
    return True


@contextmanager
def _snapshot() -> Iterator[None]:
    """Read the database as it is at one moment, without holding up any writer."""
    if connection.vendor == "postgresql":
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            cursor.execute("SET LOCAL statement_timeout = 0")
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("BEGIN DEFERRED")  # atomic() would take the write lock.
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")
