import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("issues", "0007_general_space"),
    ]

    operations = [
        migrations.CreateModel(
            name="Membership",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "role",
                    models.CharField(
                        choices=[("member", "Member"), ("maintainer", "Maintainer")], max_length=20
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="OutgoingMail",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("address", models.EmailField(max_length=254)),
                ("subject", models.TextField()),
                ("body", models.TextField()),
                ("due_at", models.DateTimeField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="SpaceWatch",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
            ],
        ),
        migrations.RemoveIndex(
            model_name="thread",
            name="thread_not_public",
        ),
        migrations.AddField(
            model_name="event",
            name="internal",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="label",
            name="colour",
            field=models.CharField(
                choices=[
                    ("grey", "Grey"),
                    ("red", "Red"),
                    ("orange", "Orange"),
                    ("green", "Green"),
                    ("teal", "Teal"),
                    ("blue", "Blue"),
                    ("purple", "Purple"),
                    ("pink", "Pink"),
                ],
                default="grey",
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="label",
            name="description",
            field=models.TextField(blank=True, default=""),
        ),
        migrations.AddField(
            model_name="label",
            name="is_defined",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="post",
            name="internal",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="thread",
            name="in_private_space",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="thread",
            name="shared_with",
            field=models.ManyToManyField(
                related_name="shared_threads", to=settings.AUTH_USER_MODEL
            ),
        ),
        migrations.AddField(
            model_name="user",
            name="linked_to",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="user",
            name="session_version",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AlterField(
            model_name="label",
            name="name",
            field=models.CharField(db_index=True, max_length=50),
        ),
        migrations.AlterField(
            model_name="notification",
            name="kind",
            field=models.CharField(
                choices=[
                    ("reply", "%(actor)s replied"),
                    ("opened", "%(actor)s asked this"),
                    ("note", "%(actor)s added an internal note"),
                    ("shared", "%(actor)s shared this with you"),
                    ("mention", "%(actor)s mentioned you"),
                    ("reference", "%(actor)s referred to this in #%(other)s"),
                    ("assigned", "%(actor)s assigned this to you"),
                    ("split", "%(actor)s moved your reply here from #%(other)s"),
                    ("status", "%(actor)s set the status to %(detail)s"),
                    (
                        "retest",
                        "%(detail)s is released. Please try it, and say whether it fixes this",
                    ),
                    ("fix", "The same failure was resolved in #%(other)s"),
                    ("regression", "The failure that #%(other)s fixed is back, on %(detail)s"),
                ],
                max_length=20,
            ),
        ),
        migrations.AddField(
            model_name="membership",
            name="user",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="memberships",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="membership",
            name="space",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="memberships",
                to="issues.space",
            ),
        ),
        migrations.AddField(
            model_name="label",
            name="space",
            field=models.ForeignKey(
                db_index=False,
                default=1,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="labels",
                to="issues.space",
            ),
            preserve_default=False,
        ),
        migrations.AddField(
            model_name="thread",
            name="space",
            field=models.ForeignKey(
                db_index=False,
                default=1,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="threads",
                to="issues.space",
            ),
            preserve_default=False,
        ),
        migrations.AddField(
            model_name="token",
            name="space",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="issues.space",
            ),
        ),
        migrations.AddField(
            model_name="webhook",
            name="space",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="issues.space",
            ),
        ),
        migrations.AddIndex(
            model_name="thread",
            index=models.Index(fields=["space", "-updated_at", "-id"], name="thread_by_space"),
        ),
        migrations.AddIndex(
            model_name="thread",
            index=models.Index(
                condition=models.Q(
                    ("hidden", False),
                    ("in_private_space", False),
                    ("private", False),
                    _negated=True,
                ),
                fields=["id"],
                name="thread_not_public",
            ),
        ),
        migrations.AddConstraint(
            model_name="label",
            constraint=models.UniqueConstraint(fields=("space", "name"), name="one_label_each"),
        ),
        migrations.AddField(
            model_name="spacewatch",
            name="space",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="watches",
                to="issues.space",
            ),
        ),
        migrations.AddField(
            model_name="spacewatch",
            name="user",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddConstraint(
            model_name="membership",
            constraint=models.UniqueConstraint(fields=("space", "user"), name="one_role_each"),
        ),
        migrations.AddConstraint(
            model_name="spacewatch",
            constraint=models.UniqueConstraint(fields=("space", "user"), name="one_watch_each"),
        ),
    ]
