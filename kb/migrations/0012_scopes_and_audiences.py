from typing import Any

from django.db import migrations
from django.db.models import F, Q

PUBLIC_SCOPE = 0
SITE_MAINTAINERS = 8


def fill(apps: Any, schema_editor: Any) -> None:
    apps.get_model("kb", "IndexEntry").objects.filter(is_counted=True).update(scopes=[PUBLIC_SCOPE])
    is_restricted = Q(private=True) | Q(hidden=True)
    restricted = apps.get_model("issues", "Thread").objects.filter(is_restricted)
    links = apps.get_model("kb", "Link").objects.filter(
        Q(target__in=restricted) | Q(via__in=restricted)
    )
    links.update(audience=SITE_MAINTAINERS)
    generations = apps.get_model("kb", "LinkGeneration").objects
    generations.filter(thread__in=links.values("thread")).update(requested=F("requested") + 1)
    generations.filter(built=F("requested")).update(stale_for=0)


class Migration(migrations.Migration):
    dependencies = [("kb", "0011_spaces")]

    operations = [migrations.RunPython(fill)]
