import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("issues", "0005_regressions_and_digests"),
        ("kb", "0008_evidence"),
    ]

    operations = [
        migrations.CreateModel(
            name="ShownFix",
            fields=[
                (
                    "thread",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="shown_fix",
                        serialize=False,
                        to="issues.thread",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="cause",
            name="tests",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="diagnosis",
            name="seconds_to_fix",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="diagnosis",
            name="seconds_to_reply",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="diagnosis",
            name="versions",
            field=models.TextField(blank=True, default=""),
        ),
        migrations.AddField(
            model_name="knownissue",
            name="counted_from",
            field=models.BigIntegerField(default=9223372036854775807),
        ),
        migrations.AddField(
            model_name="occurrence",
            name="branch",
            field=models.CharField(blank=True, default="", max_length=200),
        ),
        migrations.AddField(
            model_name="occurrence",
            name="environment",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="occurrence",
            name="excerpt",
            field=models.TextField(blank=True, default=""),
        ),
        migrations.AddField(
            model_name="occurrence",
            name="private",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="occurrence",
            name="tests",
            field=models.TextField(blank=True, default=""),
        ),
        migrations.AddField(
            model_name="occurrence",
            name="version",
            field=models.CharField(blank=True, default="", max_length=200),
        ),
        migrations.AddField(
            model_name="occurrence",
            name="versions",
            field=models.TextField(blank=True, default=""),
        ),
        migrations.CreateModel(
            name="FailureGroup",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("title", models.TextField(blank=True)),
                ("is_symptom", models.BooleanField(default=False)),
                ("is_curated", models.BooleanField(default=False)),
                (
                    "merged_into",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="kb.failuregroup",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="FailureKey",
            fields=[
                ("signature", models.CharField(max_length=16, primary_key=True, serialize=False)),
                ("has_successor", models.BooleanField(default=False)),
                (
                    "failure",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="keys",
                        to="kb.failuregroup",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="KnownIssueHit",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "known_issue",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="hits",
                        to="kb.knownissue",
                    ),
                ),
                (
                    "thread",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="known_issue_hits",
                        to="issues.thread",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("known_issue", "thread"), name="one_hit")
                ],
            },
        ),
        migrations.CreateModel(
            name="Member",
            fields=[
                (
                    "thread",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="member",
                        serialize=False,
                        to="issues.thread",
                    ),
                ),
                ("signature", models.CharField(blank=True, max_length=16, null=True)),
                ("is_placed", models.BooleanField(default=False)),
                (
                    "announced_to",
                    models.PositiveSmallIntegerField(
                        choices=[(0, "Nobody"), (1, "Maintainers"), (2, "Everyone")], default=0
                    ),
                ),
                (
                    "failure",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="members",
                        to="kb.failuregroup",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["failure", "thread"], name="members_by_failure")],
            },
        ),
    ]
