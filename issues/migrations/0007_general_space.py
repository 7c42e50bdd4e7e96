from typing import Any

from django.core.management.color import no_style
from django.db import migrations


def add_general_space(apps: Any, schema_editor: Any) -> None:
    space = apps.get_model("issues", "Space")
    space.objects.create(pk=1, slug="general", name="General")
    for statement in schema_editor.connection.ops.sequence_reset_sql(no_style(), [space]):
        schema_editor.execute(statement)


class Migration(migrations.Migration):
    dependencies = [("issues", "0006_spaces")]

    operations = [migrations.RunPython(add_general_space)]
