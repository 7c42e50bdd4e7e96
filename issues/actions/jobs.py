"""The life of an analysis job: recorded with a write, claimed by a worker, settled or failed."""

from collections import defaultdict
from datetime import timedelta

from django.db import transaction
from django.db.models import F, QuerySet
from django.dispatch import Signal
from django.utils import timezone

from issues.models import AnalysisJob, Thread

# Sent after commit, with `thread_id`.
thread_changed = Signal()

QUEUE_PATIENCE = timedelta(seconds=15)
WORKER_PATIENCE = timedelta(minutes=3)
MAX_ATTEMPTS = 3
_SWEEP_SIZE = 200

State = AnalysisJob.State


def locked(thread: Thread) -> Thread:
    """Return the thread as it is now, and keep other writers out until the transaction ends."""
    return Thread.objects.select_for_update(no_key=True).get(pk=thread.pk)


def save_with_job(thread: Thread, *, announce: bool = True) -> None:
    """Save a new or locked thread, and record that the worker must look at it."""
    thread.revision += 1
    thread.save()
    thread.jobs.filter(state=State.FAILED).delete()
    thread.jobs.create(revision=thread.revision, overdue_at=timezone.now() + QUEUE_PATIENCE)
    if announce:
        _announce(thread)


@transaction.atomic
def request_work(thread: Thread) -> None:
    """Have the worker look at an unchanged thread again, unless it is about to."""
    thread = locked(thread)
    if not _unfinished().filter(thread=thread).exists():
        thread.jobs.all().delete()
        thread.jobs.create(revision=thread.revision, overdue_at=timezone.now() + QUEUE_PATIENCE)
        _announce(thread)


def request_work_on_all(threads: QuerySet[Thread]) -> None:
    """Record work for many threads. The sweeper hands it to the worker, a batch at a time."""
    now = timezone.now()
    revisions = threads.values_list("pk", "revision")
    AnalysisJob.objects.bulk_create(
        (
            AnalysisJob(thread_id=pk, revision=revision, overdue_at=now)
            for pk, revision in revisions
        ),
        batch_size=2_000,
    )


def claim(thread_id: int) -> bool:
    """Take a thread's waiting jobs, and return whether there were any.

    The attempt is counted first, so that a post which kills its worker cannot do so for ever.
    """
    waiting = AnalysisJob.objects.filter(thread_id=thread_id, state=State.WAITING)
    overdue_at = timezone.now() + WORKER_PATIENCE
    count = waiting.update(state=State.RUNNING, attempts=F("attempts") + 1, overdue_at=overdue_at)
    return count > 0


def settle(*threads: Thread) -> None:
    """Delete the threads' jobs, but for those recorded since these copies were read."""
    by_revision = defaultdict(list)
    for thread in threads:
        by_revision[thread.revision].append(thread)
    for revision, at_revision in by_revision.items():
        AnalysisJob.objects.filter(thread__in=at_revision, revision__lte=revision).delete()


def give_back(thread: Thread) -> None:
    """Have the sweeper hand out interrupted work soon, without waiting for its worker."""
    running = thread.jobs.filter(state=State.RUNNING, revision__lte=thread.revision)
    running.update(overdue_at=timezone.now() + QUEUE_PATIENCE)


def fail(thread: Thread) -> None:
    """Record that the work on this copy of the thread failed. A person can then retry it."""
    if not thread.jobs.filter(revision__lte=thread.revision).update(state=State.FAILED):
        with transaction.atomic():
            if Thread.objects.select_for_update().filter(pk=thread.pk, revision=thread.revision):
                now = timezone.now()
                thread.jobs.create(revision=thread.revision, state=State.FAILED, overdue_at=now)


@transaction.atomic
def reclaim(*, everything: bool = False) -> list[int]:
    """Take back overdue work, or all work, and return the threads that need a new message."""
    now = timezone.now()
    lost = _unfinished() if everything else _unfinished().filter(overdue_at__lte=now)
    lost.filter(attempts__gte=MAX_ATTEMPTS).update(state=State.FAILED)
    batch = dict(lost.order_by("overdue_at").values_list("pk", "thread_id")[:_SWEEP_SIZE])
    lost.filter(pk__in=batch).update(state=State.WAITING, overdue_at=now + QUEUE_PATIENCE)
    return list(dict.fromkeys(batch.values()))


def _announce(thread: Thread) -> None:
    transaction.on_commit(lambda: thread_changed.send(Thread, thread_id=thread.pk), robust=True)


def _unfinished() -> QuerySet[AnalysisJob]:
    return AnalysisJob.objects.exclude(state=State.FAILED)
