"""Narrow threads by their analysis. Lists, search and failures all filter through here."""

import re

from django.db.models import Q
from django.db.models.functions import Coalesce

from issues.access import Viewer
from kb.access import visible_runs
from kb.analysis.environment import MAX_VALUE_LENGTH
from kb.matching.versions import version_pattern
from kb.models import Diagnosis, FailureGroup

FACETS = ("version", "chip", "toolchain", "category", "failure")


def facet(name: str, value: str, viewer: Viewer) -> Q:
    """Return a filter on threads. The caller has checked that a failure's id is a number."""
    if name == "version":
        pattern = version_pattern(value)
        read = Diagnosis.objects.filter(versions__contains=pattern).values("thread")
        run = visible_runs(viewer).filter(versions__contains=pattern).values("thread")
        return Q(pk__in=read.union(run))
    if name == "failure":
        named = FailureGroup.objects.filter(pk=int(value))
        return Q(member__failure__in=named.values_list(Coalesce("merged_into", "pk")))
    if name == "chip":
        # People write both "RX580" and "RX 580".
        spaced = " ?".join(map(re.escape, value.replace(" ", "")[:MAX_VALUE_LENGTH]))
        return Q(diagnosis__environment__chip__iregex=spaced)
    return Q(**{f"diagnosis__{name}": value.lower()})
