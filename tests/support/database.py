"""Emptying the test database between tests."""

from django.db import connection, transaction

from issues.actions.spaces import restore_general_space

# Django fills these when it migrates, and no test changes them.
_KEPT_TABLES = {"auth_permission", "django_content_type"}


def empty_tables():
    """Delete every row that a test may have committed.

    Django's `flush` costs more than most tests do: it builds the permissions anew, and on
    PostgreSQL it truncates, which makes new files for each table and index.
    """
    tables = set(connection.introspection.django_table_names()) - _KEPT_TABLES
    # Foreign keys are checked at the commit, so the order does not matter.
    with transaction.atomic(), connection.cursor() as cursor:
        for table in sorted(tables):
            cursor.execute(f"DELETE FROM {connection.ops.quote_name(table)}")
        restore_general_space()
