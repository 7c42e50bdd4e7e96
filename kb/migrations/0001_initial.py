import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("issues", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Diagnosis",
            fields=[
                (
                    "thread",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="diagnosis",
                        serialize=False,
                        to="issues.thread",
                    ),
                ),
                ("revision", models.PositiveIntegerField()),
                ("analyzer_version", models.CharField(max_length=20)),
                ("toolchain", models.CharField(blank=True, max_length=50)),
                ("category", models.CharField(max_length=20)),
                ("environment", models.JSONField(default=dict)),
                ("is_cut_off", models.BooleanField(default=False)),
                ("is_linked", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name="IndexEntry",
            fields=[
                (
                    "thread",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="issues.thread",
                    ),
                ),
                ("is_counted", models.BooleanField(default=False)),
                ("vector", models.BinaryField(default=bytes)),
                ("search_only", models.BinaryField(default=bytes)),
            ],
        ),
        migrations.CreateModel(
            name="Term",
            fields=[
                ("hash", models.BigIntegerField(primary_key=True, serialize=False)),
                ("threads", models.IntegerField()),
            ],
        ),
        migrations.CreateModel(
            name="Correction",
            fields=[
                (
                    "thread",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="issues.thread",
                    ),
                ),
                ("line", models.PositiveIntegerField(null=True)),
                ("line_text", models.TextField(blank=True)),
                ("category", models.CharField(blank=True, max_length=20)),
                ("environment", models.JSONField(default=dict)),
                (
                    "post",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="issues.post"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Failure",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("rank", models.PositiveSmallIntegerField()),
                ("is_asked_about", models.BooleanField()),
                ("line", models.PositiveIntegerField()),
                ("column", models.PositiveIntegerField()),
                ("text", models.TextField()),
                ("context", models.JSONField(default=list)),
                ("wrappers", models.JSONField(default=list)),
                ("codes", models.JSONField(default=list)),
                ("operator", models.CharField(blank=True, max_length=80)),
                ("category", models.CharField(max_length=20)),
                ("confidence", models.FloatField()),
                ("repeats", models.PositiveIntegerField()),
                ("signature", models.CharField(db_index=True, max_length=16)),
                ("is_vague", models.BooleanField()),
                ("is_marked", models.BooleanField()),
                (
                    "post",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="issues.post"),
                ),
                (
                    "thread",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="failures", to="issues.thread"
                    ),
                ),
            ],
            options={
                "ordering": ["rank"],
            },
        ),
        migrations.CreateModel(
            name="Posting",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "term", "thread_id", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("term", models.BigIntegerField()),
                ("weight", models.SmallIntegerField()),
                (
                    "thread",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="issues.thread",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Link",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("score", models.FloatField()),
                (
                    "verdict",
                    models.CharField(
                        choices=[("same", "Same cause"), ("related", "Related"), ("weak", "Weak")], max_length=10
                    ),
                ),
                ("reasons", models.JSONField()),
                (
                    "target",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="issues.thread"
                    ),
                ),
                (
                    "thread",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="links",
                        to="issues.thread",
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("thread", "target"), name="one_link_per_pair")],
            },
        ),
    ]
