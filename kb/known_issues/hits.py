"""Which stored threads each rule hits. A pattern costs a pass over every text, so it is stored."""

import time
from collections.abc import Collection, Sequence
from typing import NamedTuple

from django.db import transaction
from django.db.models import Count, Max, QuerySet

from issues import access
from issues.models import Thread
from kb.access import visible_runs
from kb.known_issues.rules import hits_among, with_rule
from kb.models import KnownIssue, KnownIssueHit
from kb.models.known_issues import UNCOUNTED

_BATCH_THREADS = 300
_SECONDS_AT_A_TIME = 3


class HitCount(NamedTuple):
    threads: int
    runs: int
    is_complete: bool


def counts_of(articles: Sequence[KnownIssue], viewer: access.Viewer) -> list[HitCount]:
    """Return each article's counts, of what the viewer may see."""
    hits = KnownIssueHit.objects.filter(
        access.is_visible_to(viewer, "thread"), known_issue__in=articles
    )
    threads = dict(hits.values_list("known_issue").annotate(Count("pk")))
    article = "thread__known_issue_hits__known_issue"
    hit_runs = visible_runs(viewer).filter(**{f"{article}__in": articles})
    runs = dict(hit_runs.values_list(article).annotate(Count("pk")))
    return [
        HitCount(threads.get(one.pk, 0), runs.get(one.pk, 0), not (one.rule and one.counted_from))
        for one in articles
    ]


def recount(threads: Sequence[Thread]) -> None:
    """Try every rule on threads that have just been read."""
    if articles := list(with_rule()):
        KnownIssueHit.objects.filter(thread__in=threads).delete()
        _store(articles, [thread.pk for thread in threads])


def start_again(article: KnownIssue) -> None:
    """Count a new rule's hits among the newest threads. The worker goes on from there."""
    article.hits.all().delete()
    itself = KnownIssue.objects.filter(pk=article.pk)
    itself.update(counted_from=UNCOUNTED)
    _count_a_batch(uncounted().filter(pk=article.pk))
    article.refresh_from_db(fields=["counted_from"])


def uncounted() -> QuerySet[KnownIssue]:
    return with_rule().filter(counted_from__gt=0)


def count_for_a_while() -> None:
    deadline = time.monotonic() + _SECONDS_AT_A_TIME
    while uncounted().exists() and time.monotonic() < deadline:
        _count_a_batch(uncounted())


@transaction.atomic
def _count_a_batch(articles: QuerySet[KnownIssue]) -> None:
    """Try the rules that are furthest behind on their next threads."""
    start = articles.aggregate(start=Max("counted_from"))["start"] or 0
    behind = list(articles.filter(counted_from=start).order_by("pk").select_for_update(no_key=True))
    earlier = Thread.objects.filter(pk__lt=start).order_by("-pk")
    thread_ids = list(earlier.values_list("pk", flat=True)[:_BATCH_THREADS])
    _store(behind, thread_ids)
    end = thread_ids[-1] if len(thread_ids) == _BATCH_THREADS else 0
    KnownIssue.objects.filter(pk__in=[one.pk for one in behind]).update(counted_from=end)


def _store(articles: Sequence[KnownIssue], thread_ids: Collection[int]) -> None:
    hits = hits_among(articles, thread_ids)
    KnownIssueHit.objects.bulk_create(
        [KnownIssueHit(known_issue=article, thread_id=pk) for article, pk in hits],
        ignore_conflicts=True,
    )
