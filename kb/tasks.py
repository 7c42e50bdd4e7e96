"""The worker's tasks. Any may be lost or run twice, since the database records what is pending."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from celery import shared_task
from django.conf import settings
from django.db import IntegrityError, InterfaceError, OperationalError

from issues.actions import attachments, jobs
from issues.actions.idempotency import forget_old_keys
from issues.attachments.orphans import clear_orphans
from issues.models import Thread
from issues.notifications import deliveries, mail
from kb.failures import announcing, digest
from kb.integrations import chat, syncing
from kb.known_issues import hits
from kb.links.freshness import expire_links
from kb.meaning.storing import embed
from kb.pictures import reading as pictures
from kb.pipeline import analysing, embedding, expiry, indexing, linking, reading, standing
from kb.queue import SLOW_QUEUE, send
from kb.search.counts import update_counts

logger = logging.getLogger(__name__)

_TIME_LIMIT = int(jobs.WORKER_PATIENCE.total_seconds())
_SOFT_TIME_LIMIT = _TIME_LIMIT - 30
_CATCH_UP_SECONDS = 10


@shared_task(soft_time_limit=_SOFT_TIME_LIMIT, time_limit=_TIME_LIMIT)
def process_thread(thread_id: int, has_time: bool = False) -> None:
    """Analyse what is new in a thread, index and link it, and expire the links that it outdates."""
    if not has_time and analysing.has_large_work(thread_id):
        process_thread.apply_async((thread_id, True), queue=SLOW_QUEUE)
        return
    if not jobs.claim(thread_id):
        return
    if thread := Thread.objects.filter(pk=thread_id).first():
        with _recording_failure(thread):
            if has_time:
                pictures.read_pictures_of(thread)
            _work_on(thread)
            jobs.settle(thread)


def _work_on(thread: Thread) -> None:
    found = reading.read_thread(thread)
    stands = standing.standing_of(found)
    is_news = not standing.is_settled(thread, stands)
    if not indexing.store(found, expires_links=is_news):
        return
    embed([thread.pk])
    if is_news or thread.is_unsolved:
        linking.link(thread.pk)
    else:
        # Only unsolved threads hear of new fixes. This one catches up when it is next viewed.
        expire_links(Thread.objects.filter(pk=thread.pk))
    if is_news:
        expiry.expire_affected(thread, notify=True)
    announcing.announce_regressions(thread)
    standing.settle(thread, stands)


@shared_task(soft_time_limit=_SOFT_TIME_LIMIT, time_limit=_TIME_LIMIT)
def renew_links(thread_id: int) -> None:
    """Rebuild the stale links of a thread that someone is looking at."""
    thread = Thread.objects.filter(pk=thread_id, jobs=None).first()
    if thread is None:
        return
    is_outdated = indexing.outdated_threads().filter(pk=thread_id).exists()
    if is_outdated or not hasattr(thread, "link_generation"):
        jobs.request_work(thread)
        return
    with _recording_failure(thread):
        linking.link(thread_id)


@shared_task
def sweep(everything: bool = False) -> None:
    update_counts()
    for thread_id in jobs.reclaim(everything=everything):
        process_thread.delay(thread_id)
    if hits.uncounted().exists():
        count_hits.apply_async(queue=SLOW_QUEUE, expires=settings.SWEEP_SECONDS)
    if everything:
        syncing.release_all()
    if syncing.due().exists():
        sync_source.apply_async(queue=SLOW_QUEUE, expires=settings.SWEEP_SECONDS)


@shared_task
def sync_source() -> None:
    syncing.take_a_turn()


@shared_task
def count_hits() -> None:
    hits.count_for_a_while()


@shared_task
def catch_up() -> None:
    """Work a little on unread pictures and missing vectors, so that the slow queue keeps moving."""
    pictures.request_one_more()
    for count in embedding.catch_up(_CATCH_UP_SECONDS):
        logger.info("Embedded %d threads", count)


@shared_task
def deliver() -> None:
    mail.send_due()
    deliveries.send_due(chat.findings_for)


@shared_task
def tidy() -> None:
    attachments.clear_unposted()
    deliveries.forget_old()
    forget_old_keys()
    clear_orphans()
    digest.send_due()


def on_thread_changed(thread_id: int, **kwargs: Any) -> None:
    send(process_thread.name, thread_id)


@contextmanager
def _recording_failure(thread: Thread) -> Iterator[None]:
    try:
        yield
    except (InterfaceError, OperationalError, IntegrityError):
        # The database was away, or a row was deleted meanwhile. The work stays pending.
        logger.exception("The database failed during thread %d, which is tried again", thread.pk)
        with suppress(InterfaceError, OperationalError):  # It may be away still.
            jobs.give_back(thread)
    except Exception:
        logger.exception("Could not analyse thread %d", thread.pk)
        jobs.fail(thread)
