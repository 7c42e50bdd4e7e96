"""Give stored threads their failures, versions and waiting times, without analysing them again."""

import re
from typing import Any

from django.db import migrations
from django.db.models import F, Max, Min, Q

_BATCH_SIZE = 2_000
_SEPARATOR = re.compile(r"[+_-](?=\w)")
_NAME_AND_NUMBER = re.compile(r"(?:^|[ /@_-]+|(?<=[a-z]{3}))v?(?=\d+\.|\d+$)")


def group_threads(apps: Any, schema_editor: Any) -> None:
    group_model = apps.get_model("kb", "FailureGroup")
    key_model = apps.get_model("kb", "FailureKey")
    member_model = apps.get_model("kb", "Member")
    causes = apps.get_model("kb", "Cause").objects.filter(
        rank=0, is_vague=False, is_asked_about=True
    )
    signatures = dict(causes.order_by("thread").values_list("thread", "signature"))
    symptoms = set(causes.filter(is_symptom=True).values_list("signature", flat=True))
    groups = {one: group_model(is_symptom=one in symptoms) for one in signatures.values()}
    group_model.objects.bulk_create(groups.values(), _BATCH_SIZE)
    key_model.objects.bulk_create(
        (key_model(signature=one, failure=group) for one, group in groups.items()), _BATCH_SIZE
    )
    failures = {pk: groups[signature].pk for pk, signature in signatures.items()}
    masters = _masters(apps)
    restricted = Q(private=True) | Q(hidden=True)
    public = apps.get_model("issues", "Thread").objects.exclude(restricted)
    for pk in public.exclude(duplicate_of=None).order_by("pk").values_list("pk", flat=True):
        if pk in masters and pk in failures:
            failures.setdefault(masters[pk], failures[pk])
    failures |= {pk: failures[master] for pk, master in masters.items() if master in failures}
    member_model.objects.bulk_create(
        (
            member_model(thread_id=pk, failure_id=failure, signature=signatures.get(pk, ""))
            for pk, failure in failures.items()
        ),
        _BATCH_SIZE,
    )


def _masters(apps: Any) -> dict[int, int]:
    """Return the end of each duplicate's chain, where the chain is public."""
    duplicates = apps.get_model("issues", "Thread").objects.filter(duplicate_of__isnull=False)
    following = dict(duplicates.values_list("pk", "duplicate_of"))
    is_restricted = Q(duplicate_of__private=True) | Q(duplicate_of__hidden=True)
    restricted = set(duplicates.filter(is_restricted).values_list("duplicate_of", flat=True))
    masters = {}
    for pk, master in following.items():
        chain = [master]
        while chain[-1] in following and following[chain[-1]] not in chain:
            chain.append(following[chain[-1]])
        if restricted.isdisjoint(chain):
            masters[pk] = chain[-1]
    return masters


def fill_diagnoses(apps: Any, schema_editor: Any) -> None:
    diagnoses = apps.get_model("kb", "Diagnosis").objects
    posts = apps.get_model("issues", "Post").objects.filter(hidden=False).order_by()
    answers = posts.filter(number__gt=0).exclude(author=F("thread__author"))
    answered_at = dict(answers.values_list("thread").annotate(Min("created_at")))
    fixes = posts.filter(Q(pk=F("thread__accepted_post")) | Q(pk=F("thread__found_fix__post")))
    fixed_at = dict(fixes.values_list("thread").annotate(Min("created_at")))
    versioned = posts.exclude(thread__fixed_in="")
    fixed_at = dict(versioned.values_list("thread").annotate(Max("created_at"))) | fixed_at
    for pk, asked_at, environment in list(
        diagnoses.values_list("pk", "thread__created_at", "environment")
    ):
        seconds = {
            field: max(int((times[pk] - asked_at).total_seconds()), 0)
            for field, times in (("seconds_to_reply", answered_at), ("seconds_to_fix", fixed_at))
            if pk in times
        }
        diagnoses.filter(pk=pk).update(versions=_versions(environment), **seconds)


def _versions(environment: dict[str, str]) -> str:
    values = filter(None, map(environment.get, ("toolkit", "framework", "driver")))
    spaced = (_NAME_AND_NUMBER.sub(" ", value.casefold(), count=1) for value in values)
    return "".join(f" {_SEPARATOR.sub('.', value).strip()}." for value in spaced)


def note_shown_fixes(apps: Any, schema_editor: Any) -> None:
    """Take a link to an earlier fix for one that the asker was shown."""
    shown_model = apps.get_model("kb", "ShownFix")
    links = apps.get_model("kb", "Link").objects.filter(
        Q(target__accepted_post__isnull=False) | Q(target__fix_basis__gt=""),
        thread__source="",
        target__private=False,
        target__hidden=False,
        target__created_at__lt=F("thread__created_at"),
    )
    ids = links.exclude(verdict="weak").values_list("thread", flat=True).distinct()
    shown_model.objects.bulk_create((shown_model(thread_id=pk) for pk in ids), _BATCH_SIZE)


class Migration(migrations.Migration):
    dependencies = [("kb", "0009_failures")]

    operations = [
        migrations.RunPython(group_threads, migrations.RunPython.noop),
        migrations.RunPython(fill_diagnoses, migrations.RunPython.noop),
        migrations.RunPython(note_shown_fixes, migrations.RunPython.noop),
    ]
