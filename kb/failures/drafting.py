"""Draft a known issue from what a failure's threads already say."""

from typing import Any

from django.conf import settings
from django.contrib.auth.models import AnonymousUser

from issues.access import Viewer
from issues.models import Thread
from issues.text import summary
from kb.failures.sightings import Sightings
from kb.failures.summaries import Details, details_of, threads_by_fix
from kb.fixes.reading import fixes_of
from kb.known_issues.articles import MAX_VERSION_LENGTH, text_of
from kb.known_issues.rules import MAX_RULE_LENGTH
from kb.models import FailureGroup

_FIXES_OF_A_SYMPTOM = 5
_VALUES_OF_EACH_FACT = 4


def draft_from(failure: FailureGroup, viewer: Viewer) -> tuple[dict[str, Any], Thread]:
    """Return the article's fields, and the thread that it rests on.

    An article is for everyone, so private threads are used only if there are no others.
    """
    sightings = Sightings.visible_to(AnonymousUser()).of_failures([failure.pk])
    if not sightings.members.exists():
        sightings = Sightings.visible_to(viewer).of_failures([failure.pk])
    (details,) = details_of([failure.pk], sightings)
    line = details.cause.text if details.cause else ""
    fields = {
        "title": summary.shorten(details.title, settings.MAX_TITLE_CHARACTERS),
        "symptom": f"```\n{line}\n```" if line else "",
        "fix": text_of(details.fix) if details.fix else _several_fixes(failure, sightings),
        "affected": _affected(details),
        "fixed_in": details.fixed_in,
        "rule": line[:MAX_RULE_LENGTH],
        "published": False,
    }
    first = sightings.members.select_related("thread").earliest("thread").thread
    return fields, details.fix.post.thread if details.fix else first


def _several_fixes(failure: FailureGroup, sightings: Sightings) -> str:
    ids = threads_by_fix(sightings).get(failure.pk, [])[:_FIXES_OF_A_SYMPTOM]
    fixes = fixes_of(Thread.objects.filter(pk__in=ids))
    return "\n\n".join(f"**#{pk}**\n\n{fixes[pk].excerpt}" for pk in ids if pk in fixes)


def _affected(details: Details) -> str:
    values = [
        value
        for key in ("chip", "toolkit", "version")
        for value in list(details.environments.get(key, ()))[:_VALUES_OF_EACH_FACT]
    ]
    return summary.shorten(", ".join(values), MAX_VERSION_LENGTH)
