from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def store_postings_once(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """SQLite would keep each posting twice: in the table, and in its primary key. The table is still empty here."""
    if schema_editor.connection.vendor == "sqlite":
        posting = apps.get_model("kb", "Posting")
        create, _parameters = schema_editor.table_sql(posting)
        schema_editor.delete_model(posting)
        schema_editor.execute(f"{create} WITHOUT ROWID")


class Migration(migrations.Migration):
    dependencies = [("kb", "0001_initial")]
    operations = [migrations.RunPython(store_postings_once, migrations.RunPython.noop)]
