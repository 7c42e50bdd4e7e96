"""Bring the database up to date, one process at a time."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

_ADVISORY_LOCK = 0x64656A61


def prepare(*, upgrade: bool) -> None:
    """Set up an empty database. A shared one that is in use is migrated only where `upgrade` asks for it."""
    try:
        with _exclusively():
            executor = MigrationExecutor(connection)
            if not executor.migration_plan(executor.loader.graph.leaf_nodes()):
                return
            if executor.loader.applied_migrations and connection.vendor != "sqlite" and not upgrade:
                raise CommandError("The database is from an earlier version. Run `dejalog setup` first.")
            call_command("migrate", verbosity=0)
    except OperationalError as error:
        raise CommandError(f"Cannot use the database: {error}") from None


@contextmanager
def _exclusively() -> Iterator[None]:
    if connection.vendor == "sqlite":
        with FileLock(settings.DATA_DIR / "setup.lock"):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SET statement_timeout = 0")
        cursor.execute("SELECT pg_advisory_lock(%s)", [_ADVISORY_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [_ADVISORY_LOCK])
            cursor.execute("RESET statement_timeout")
