"""The database records what is pending; messages only say when to look. So any task may be lost or run twice."""

import logging
from typing import Any

from django.db import InterfaceError, OperationalError
from kombu.exceptions import OperationalError as BrokerError

from issues.actions import changes
from issues.models import Thread
from kb import indexing, linking, neighbours
from kb.site.celery import app

logger = logging.getLogger(__name__)

_TIME_LIMIT = int(changes.WORKER_PATIENCE.total_seconds())


@app.task(soft_time_limit=_TIME_LIMIT - 30, time_limit=_TIME_LIMIT)
def process_thread(thread_id: int) -> None:
    if not changes.claim(thread_id) or not (thread := Thread.objects.filter(pk=thread_id).first()):
        return
    try:
        reading = indexing.read(thread)
        indexing.store(reading)
        linking.link(reading)
        neighbours.update(reading)
    except (InterfaceError, OperationalError):
        logger.exception("The database failed during thread %d; the sweeper will try again", thread_id)
    except Exception:
        logger.exception("Could not analyse thread %d", thread_id)
        changes.fail(thread)
    else:
        changes.settle(thread)


@app.task
def sweep(everything: bool = False) -> None:
    for thread_id in changes.reclaim(everything=everything):
        process_thread.delay(thread_id)


def on_thread_changed(thread_id: int, **kwargs: Any) -> None:
    try:
        process_thread.delay(thread_id)
    except BrokerError as error:
        logger.warning("The broker is unreachable, so thread %d waits for the sweeper: %s", thread_id, error)
