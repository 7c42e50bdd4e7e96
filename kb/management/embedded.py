"""The Celery worker and the sweeper, as threads beside the web server."""

import logging
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from queue import Empty

from celery import current_app
from celery.platforms import EX_OK
from celery.worker import state
from django.conf import settings
from django.db import close_old_connections, connections

from kb import tasks
from kb.queue import SLOW_QUEUE

logger = logging.getLogger(__name__)

_SHUTDOWN_SECONDS = 5


@contextmanager
def background_work() -> Iterator[None]:
    # Pages stay quick beside a busy worker only if threads switch more often than by default.
    sys.setswitchinterval(0.0005)
    stopping = threading.Event()
    # A starting worker closes the sockets of open connections, as if it had been forked.
    connections.close_all()
    worker = current_app.WorkController(
        pool_cls="solo",
        concurrency=1,
        queues=["celery"],
        # With a limit, the in-memory transport pauses two seconds each time it is reached.
        prefetch_multiplier=0,
        without_gossip=True,
        without_heartbeat=True,
        without_mingle=True,
    )
    working = threading.Thread(target=worker.start, name="worker", daemon=True)
    working.start()
    for loop in (_sweep_until, _deliver_until, _work_slowly_until):
        threading.Thread(target=loop, args=[stopping], daemon=True).start()
    try:
        yield
    finally:
        stopping.set()
        state.should_stop = EX_OK  # type: ignore[assignment]
        # An idle worker is slow to notice, and has nothing to finish.
        if state.active_requests:
            working.join(_SHUTDOWN_SECONDS)


def _sweep_until(stopping: threading.Event) -> None:
    # Messages held in memory died with the last process, so the first sweep takes back everything.
    everything = settings.CELERY_BROKER_URL.startswith("memory:")
    while not stopping.is_set():
        with _surviving("The sweep"):
            tasks.sweep(everything)
            everything = False
        stopping.wait(settings.SWEEP_SECONDS)


def _deliver_until(stopping: threading.Event) -> None:
    while not stopping.wait(1):
        with _surviving("Delivering"):
            tasks.deliver()


def _work_slowly_until(stopping: threading.Event) -> None:
    """Run the slow queue's tasks and the periodic ones.

    Celery keeps a worker's state per process, so this second queue is read by hand.
    """
    intervals = {tasks.tidy: settings.TIDY_SECONDS, tasks.catch_up: settings.CATCH_UP_SECONDS}
    due_at = dict.fromkeys(intervals, 0.0)
    while not stopping.wait(1):
        for task, seconds in intervals.items():
            if time.monotonic() >= due_at[task]:
                due_at[task] = time.monotonic() + seconds
                with _surviving("Periodic work"):
                    task()
        with _surviving("Slow work"):
            _empty_slow_queue()


def _empty_slow_queue() -> None:
    with (
        current_app.connection_for_read() as broker,
        broker.SimpleQueue(SLOW_QUEUE) as queue,
        suppress(Empty),
    ):
        while message := queue.get_nowait():
            message.ack()
            current_app.tasks[message.headers["task"]](*message.payload[0])


@contextmanager
def _surviving(work: str) -> Iterator[None]:
    try:
        yield
    except Exception:
        logger.exception("%s failed and will be tried again", work)
    close_old_connections()
