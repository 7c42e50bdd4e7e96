"""Bring the database up to date, one process at a time."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock, Timeout

_ADVISORY_LOCK = 0x64656A61


def prepare(*, upgrade: bool) -> None:
    """Migrate the database if it is behind.

    A PostgreSQL database that is in use may be shared, so it is migrated only with `upgrade`.
    """
    with exclusively():
        executor = MigrationExecutor(connection)
        loader = executor.loader
        unknown = loader.applied_migrations.keys() - loader.graph.nodes.keys()
        if any(app in ("issues", "kb") for app, _name in unknown):
            raise CommandError(
                "The database is from a later version of Dejalog. Upgrade, or restore a backup."
            )
        if not executor.migration_plan(loader.graph.leaf_nodes()):
            return
        if loader.applied_migrations and connection.vendor != "sqlite" and not upgrade:
            raise CommandError(
                "The database is from an earlier version. Run `dejalog setup` first."
            )
        call_command("migrate", verbosity=0)


def server_lock() -> FileLock:
    """Lock the data folder against a second server, for as long as the caller keeps the lock."""
    lock = FileLock(settings.DATA_DIR / "serve.lock", blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise CommandError(f"Dejalog is already serving {settings.DATA_DIR}.") from None
    return lock


def statistics_sql() -> list[str]:
    """Return the SQL that updates the planner's statistics after a bulk load. SQLite needs none."""
    return ["ANALYZE"] if connection.vendor == "postgresql" else []


@contextmanager
def exclusively() -> Iterator[None]:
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
