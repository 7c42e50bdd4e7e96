"""Let transactions take turns at something that is no single row."""

from django.db import connection

from issues.models import Space

_FIRST_SPACE_LOCK = 0x7370616365 << 20


def lock_until_commit(number: int, *, shared: bool = False) -> None:
    """Wait for other transactions that hold this lock. SQLite has one writer anyway."""
    if connection.vendor == "postgresql":
        function = "pg_advisory_xact_lock_shared" if shared else "pg_advisory_xact_lock"
        with connection.cursor() as cursor:
            cursor.execute(f"SELECT {function}(%s)", [number])


def lock_space(space: Space, *, shared: bool = False) -> None:
    """Whatever puts a thread in a space shares this lock. Changing the space holds it alone."""
    lock_until_commit(_FIRST_SPACE_LOCK + space.pk, shared=shared)
