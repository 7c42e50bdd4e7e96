import json
import zlib
from pathlib import Path, PurePosixPath
from typing import Any
from zipfile import BadZipFile, ZipFile

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor

from issues.models import Attachment, Thread, User
from kb import database
from kb.backup import sequences, tables
from kb.backup.writing import FORMAT


def restore(path: Path) -> None:
    """Build the tables as they were, fill them, then migrate. A failure leaves no rows."""
    try:
        with ZipFile(path) as archive, database.exclusively():
            manifest = json.loads(archive.read("manifest.json"))
            migrations = _migrations(manifest)
            _drop_empty_site()
            executor = MigrationExecutor(connection)
            executor.migrate(migrations)
            models = tables.models_in(executor.loader.project_state(migrations).apps)
            _restore_files(archive)
            with transaction.atomic(), connection.cursor() as cursor:
                for model in models:
                    model._base_manager.all()._raw_delete(connection.alias)  # What migrating made.
                    with archive.open(f"tables/{model._meta.db_table}.jsonl") as lines:
                        tables.load(model, lines)
                for statement in [
                    *connection.ops.sequence_reset_sql(no_style(), models),
                    *database.statistics_sql(),
                ]:
                    cursor.execute(statement)
                _restore_data_folder(archive)
            call_command("migrate", verbosity=0)
            # After migrating, since SQLite forgets the counter of a table that is rebuilt.
            sequences.continue_after(manifest.get("last_ids", {}))
            _forget_missing_files(archive)
    except (BadZipFile, zlib.error, EOFError, KeyError, ValueError) as error:
        raise CommandError(f"The file is damaged, or not a Dejalog backup: {error}") from None


def _migrations(manifest: dict[str, Any]) -> list[tuple[str, str]]:
    migrations = [(app, name) for app, name in manifest["migrations"]]
    known = MigrationExecutor(connection).loader.graph.nodes.keys()
    if manifest["format"] > FORMAT or not set(migrations) <= known:
        raise CommandError("This backup is from a later version of Dejalog. Upgrade first.")
    return migrations


def _drop_empty_site() -> None:
    """Drop an unused site's tables, which may be at a later version than the backup's."""
    present = set(connection.introspection.table_names())
    if any(
        model._meta.db_table in present and model._base_manager.exists() for model in (User, Thread)
    ):
        raise CommandError(
            "This site already has accounts or threads. "
            "Restore into an empty database or data folder."
        )
    ours = present & {*connection.introspection.django_table_names(), "django_migrations"}
    with connection.schema_editor() as editor:
        for table in ours:
            editor.execute(editor.sql_delete_table % {"table": editor.quote_name(table)})


def _restore_files(archive: ZipFile) -> None:
    for entry in archive.infolist():
        name = entry.filename.removeprefix("files/")
        if name != entry.filename:
            default_storage.delete(name)  # An earlier attempt may have left half of it.
            with archive.open(entry) as content:
                default_storage.save(name, File(content))


def _restore_data_folder(archive: ZipFile) -> None:
    key = settings.DATA_DIR / "secret-key"
    key.touch(0o600)
    key.write_bytes(archive.read("data/secret-key"))
    for name in archive.namelist():
        if name == "data/glossary.toml":
            settings.GLOSSARY_FILE.write_bytes(archive.read(name))
        elif name.startswith("data/packs/"):
            settings.PACKS_DIR.mkdir(exist_ok=True)
            (settings.PACKS_DIR / PurePosixPath(name).name).write_bytes(archive.read(name))


def _forget_missing_files(archive: ZipFile) -> None:
    held = {name.removeprefix("files/") for name in archive.namelist()}
    lost = [
        attachment.pk
        for attachment in Attachment.objects.iterator()
        if not attachment.stored_names <= held
    ]
    Attachment.objects.filter(pk__in=lost).delete()
