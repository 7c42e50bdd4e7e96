from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def keep_weights_in_the_key(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Let the primary key answer every query by itself. The table is still empty here."""
    if schema_editor.connection.vendor == "sqlite":
        posting = apps.get_model("kb", "Posting")
        create, _parameters = schema_editor.table_sql(posting)
        schema_editor.delete_model(posting)
        schema_editor.execute(f"{create} WITHOUT ROWID")
    else:
        schema_editor.execute(
            "ALTER TABLE kb_posting DROP CONSTRAINT kb_posting_pkey, ADD PRIMARY KEY (term, thread_id) INCLUDE (weight)"
        )


class Migration(migrations.Migration):
    dependencies = [("kb", "0001_initial")]
    operations = [migrations.RunPython(keep_weights_in_the_key, migrations.RunPython.noop)]
