import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("issues", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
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
                ("is_linked", models.BooleanField(default=False, null=True)),
                ("announced", models.CharField(blank=True, max_length=16)),
            ],
        ),
        migrations.CreateModel(
            name="Digest",
            fields=[
                (
                    "attachment",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="digest",
                        serialize=False,
                        to="issues.attachment",
                    ),
                ),
                ("analyzer_version", models.CharField(max_length=20)),
                ("analysis", models.JSONField()),
                ("gist", models.TextField()),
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
                ("pairs", models.BinaryField(default=bytes)),
                ("lines", models.BinaryField(default=bytes)),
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
            name="TermChange",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("steps", models.BinaryField()),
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
                    "attachment",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="issues.attachment",
                    ),
                ),
                (
                    "post",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="issues.post"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="KnownIssue",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("title", models.TextField()),
                ("symptom", models.TextField(blank=True)),
                ("cause", models.TextField(blank=True)),
                ("fix", models.TextField()),
                ("affected", models.CharField(blank=True, max_length=200)),
                ("fixed_in", models.CharField(blank=True, max_length=200)),
                (
                    "rule_kind",
                    models.CharField(
                        choices=[
                            ("signature", "A cause line, whatever its times, ids and folders"),
                            ("pattern", "A regular expression, anywhere in the text"),
                        ],
                        default="signature",
                        max_length=10,
                    ),
                ),
                ("rule", models.TextField()),
                ("published", models.BooleanField(default=True)),
                ("starter_name", models.CharField(blank=True, max_length=100)),
                ("source_url", models.URLField(blank=True, max_length=500)),
                ("updated_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "thread",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="issues.thread"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="KnownIssueRevision",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("content", models.JSONField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "author",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "known_issue",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="revisions", to="kb.knownissue"
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="Occurrence",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("signature", models.CharField(db_index=True, max_length=16)),
                ("link", models.CharField(blank=True, max_length=1000)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "reporter",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "thread",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="occurrences", to="issues.thread"
                    ),
                ),
            ],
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
                ("signature", models.CharField(max_length=16)),
                ("is_vague", models.BooleanField()),
                ("is_marked", models.BooleanField()),
                (
                    "attachment",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="issues.attachment"
                    ),
                ),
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
                "indexes": [models.Index(fields=["signature", "thread"], name="failure_by_signature")],
            },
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
                        on_delete=django.db.models.deletion.CASCADE, related_name="links_here", to="issues.thread"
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
        migrations.CreateModel(
            name="Opinion",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("linked", "Linked"),
                            ("solved", "Solved it"),
                            ("tried", "Tried it"),
                            ("different", "Different"),
                        ],
                        max_length=10,
                    ),
                ),
                ("has_say", models.BooleanField()),
                ("cause_text", models.TextField(blank=True)),
                ("signature", models.CharField(blank=True, db_index=True, max_length=16)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "answer",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="issues.post"
                    ),
                ),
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
                        related_name="opinions",
                        to="issues.thread",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
            options={
                "ordering": ["created_at"],
                "constraints": [models.UniqueConstraint(fields=("thread", "target", "user"), name="one_opinion_each")],
            },
        ),
    ]
