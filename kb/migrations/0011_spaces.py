import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("issues", "0008_members_and_notes"),
        ("kb", "0010_group_stored_threads"),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name="link",
            name="one_link_per_way",
        ),
        migrations.AddField(
            model_name="indexentry",
            name="scopes",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="knownissue",
            name="space",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="issues.space",
            ),
        ),
        migrations.AddField(
            model_name="knownissuerevision",
            name="space",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="issues.space",
            ),
        ),
        migrations.AddField(
            model_name="link",
            name="audience",
            field=models.PositiveSmallIntegerField(default=1),
        ),
        migrations.AddField(
            model_name="linkgeneration",
            name="stale_for",
            field=models.PositiveSmallIntegerField(default=15),
        ),
        migrations.AddConstraint(
            model_name="link",
            constraint=models.UniqueConstraint(
                fields=("thread", "target", "via", "audience"), name="one_link_per_way"
            ),
        ),
    ]
