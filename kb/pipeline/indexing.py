"""Step 3: store what was read, and index it. This is quick, and holds the threads' locks."""

from collections.abc import Sequence

from django.db import transaction

from issues.actions import jobs
from issues.actions.threads import save_provisional_title
from issues.models import Thread
from issues.models.threads import ThreadQuerySet
from kb.analysis.signature import signature_of
from kb.analyzer import analyzer
from kb.failures import grouping
from kb.fixes import finding
from kb.fixes.judging.judge import judge_version
from kb.known_issues import hits
from kb.links.freshness import expire_links, expire_links_to
from kb.models import Cause, Diagnosis, Feedback, LinkGeneration, PostAnalysis
from kb.pipeline.reading import Reading, read_thread
from kb.search import index


@transaction.atomic
def store(*readings: Reading, expires_links: bool = True) -> list[Thread]:
    """Store the readings and return their threads, skipping any that changed since it was read."""
    current = _lock_unchanged(readings)
    threads = [reading.thread for reading in current]
    for thread in threads:
        if thread.title_is_provisional:
            save_provisional_title(thread)
    PostAnalysis.objects.bulk_create(
        [analysis for reading in current for analysis in reading.analyses],
        update_conflicts=True,
        unique_fields=["post"],
        update_fields=["analyzer_version", "analysis"],
    )
    outdated = grouping.outdated_causes(threads)
    Diagnosis.objects.filter(thread__in=threads).delete()
    Diagnosis.objects.bulk_create(reading.diagnosis for reading in current)
    Cause.objects.filter(thread__in=threads).delete()
    Cause.objects.bulk_create(cause for reading in current for cause in reading.causes)
    _renew_feedback(threads)
    finding.store([reading.outcome for reading in current])
    grouping.regroup(threads, outdated)
    hits.recount(threads)
    index.store([(reading.thread, reading.profile, reading.search_terms) for reading in current])
    if expires_links:
        _expire_links_from_and_to(threads)
    return threads


def refresh(thread: Thread) -> None:
    """Analyse and index a thread on the spot. Its links are made when it is next viewed."""
    reading = read_thread(thread)
    with transaction.atomic():
        jobs.settle(*store(reading))


def outdated_threads() -> ThreadQuerySet:
    """Return the threads that this version of the analyser and of the fix judge has not read."""
    return Thread.objects.exclude(
        diagnosis__analyzer_version=analyzer().version, diagnosis__judge_version=judge_version()
    )


def _lock_unchanged(readings: Sequence[Reading]) -> list[Reading]:
    threads = Thread.objects.filter(pk__in=[reading.thread.pk for reading in readings])
    locked = threads.order_by("pk").select_for_update(no_key=True)
    revisions = dict(locked.values_list("pk", "revision"))
    return [one for one in readings if revisions.get(one.thread.pk) == one.thread.revision]


def _renew_feedback(threads: Sequence[Thread]) -> None:
    """Sign the causes that feedback is about again, since the analyser may have changed."""
    for feedback in Feedback.objects.filter(thread__in=threads).exclude(cause_text=""):
        Feedback.objects.filter(pk=feedback.pk).update(signature=signature_of(feedback.cause_text))


def _expire_links_from_and_to(threads: Sequence[Thread]) -> None:
    generations = [LinkGeneration(thread_id=thread.pk) for thread in threads]
    LinkGeneration.objects.bulk_create(generations, ignore_conflicts=True)
    ids = [thread.pk for thread in threads]
    expire_links(Thread.objects.filter(pk__in=ids))
    expire_links_to(ids)
