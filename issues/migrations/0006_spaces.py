from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("issues", "0005_regressions_and_digests")]

    operations = [
        migrations.CreateModel(
            name="Space",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("slug", models.SlugField(unique=True)),
                ("name", models.TextField()),
                ("description", models.TextField(blank=True)),
                ("template", models.TextField(blank=True)),
                ("private", models.BooleanField(default=False)),
                ("members_add_labels", models.BooleanField(default=True)),
            ],
            options={
                "ordering": ["id"],
            },
        ),
    ]
