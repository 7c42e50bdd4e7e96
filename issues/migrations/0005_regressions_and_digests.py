import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("issues", "0004_visible_replies"),
    ]

    operations = [
        migrations.AddField(
            model_name="delivery",
            name="details",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="delivery",
            name="path",
            field=models.CharField(default="/", max_length=1000),
        ),
        migrations.AddField(
            model_name="delivery",
            name="text",
            field=models.TextField(blank=True, default=""),
        ),
        migrations.AddField(
            model_name="user",
            name="digest_sent_at",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="user",
            name="wants_digest",
            field=models.BooleanField(default=False),
        ),
        migrations.AlterField(
            model_name="delivery",
            name="actor",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AlterField(
            model_name="notification",
            name="kind",
            field=models.CharField(
                choices=[
                    ("reply", "%(actor)s replied"),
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
    ]
