"""Stored threads as they are compared. Each process keeps those that it used last."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, fields
from threading import Lock

import numpy as np
from cachetools import LRUCache

from kb.analysis.results import Quote
from kb.matching.packed import PackedVector
from kb.matching.profile import Profile
from kb.models import Cause, IndexEntry
from kb.search.sql import listed

# An entry's random stamp, and its thread's revision. Any change of a profile changes one.
Version = tuple[int, int]

_MAX_KEPT = 5_000  # About 50 MB.

_kept: LRUCache[int, tuple[Version, Profile]] = LRUCache(_MAX_KEPT)
_lock = Lock()


@dataclass(frozen=True, slots=True)
class _ComparedCause:
    text: str
    codes: list[str]
    operator: str
    confidence: float
    signature: str
    is_vague: bool
    is_symptom: bool
    is_asked_about: bool
    category: str
    subjects: list[str]
    frames: list[str]
    wrappers: list[Quote]


def profiles_of(ids: Collection[int]) -> dict[int, Profile]:
    """The caller has checked that these threads may be seen."""
    entries = IndexEntry.objects.filter(pk__in=listed(ids)).order_by("pk")
    rows = entries.values_list("pk", "stamp", "thread__revision")
    versions = {pk: (stamp, revision) for pk, stamp, revision in rows}
    with _lock:
        kept = {pk: _kept[pk] for pk in versions if pk in _kept}
    found = {pk: profile for pk, (version, profile) in kept.items() if version == versions[pk]}
    if missing := versions.keys() - found.keys():
        loaded = _load(missing)
        found |= loaded
        with _lock:
            _kept.update({pk: (versions[pk], profile) for pk, profile in loaded.items()})
    return {pk: found[pk] for pk in versions if pk in found}


def _load(ids: Collection[int]) -> dict[int, Profile]:
    causes = defaultdict(list)
    names = [field.name for field in fields(_ComparedCause)]
    for pk, *values in Cause.objects.filter(thread__in=ids).values_list("thread", *names):
        causes[pk].append(_ComparedCause(*values))
    rows = IndexEntry.objects.filter(pk__in=listed(ids)).values_list(
        "pk",
        "thread__title",
        "thread__created_at",
        "thread__diagnosis__environment",
        "vector",
        "pairs",
    )
    return {
        pk: Profile(
            title, causes[pk], asked, facts or {}, PackedVector(vector), np.frombuffer(pairs, "<u4")
        )
        for pk, title, asked, facts, vector, pairs in rows
    }
