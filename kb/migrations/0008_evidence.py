import django.utils.timezone
from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def fill_probabilities(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """A link that was called "same" reads as such until it is rebuilt."""
    apps.get_model("kb", "Link").objects.filter(verdict="same").update(probability=0.5)


class Migration(migrations.Migration):
    dependencies = [
        ("kb", "0007_link_generations"),
    ]

    operations = [
        migrations.CreateModel(
            name="Refit",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("weights", models.JSONField()),
                ("shipped_version", models.CharField(max_length=20)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.AddField(
            model_name="cause",
            name="frames",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="cause",
            name="is_symptom",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="cause",
            name="subjects",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="link",
            name="probability",
            field=models.FloatField(default=0),
        ),
        migrations.RunPython(fill_probabilities, migrations.RunPython.noop),
    ]
