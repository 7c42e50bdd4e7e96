import logging
import os
from concurrent.futures import ThreadPoolExecutor
from threading import BoundedSemaphore

from celery import Celery
from celery.signals import setup_logging
from kombu.exceptions import OperationalError as BrokerError

logger = logging.getLogger(__name__)

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "kb.site.settings")

SLOW_QUEUE = "slow"

# Celery would otherwise set up a log of its own, which masks nothing.
setup_logging.connect(lambda **_details: None, weak=False)

app = Celery("dejalog", include=["kb.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")


_sender = ThreadPoolExecutor(1, "sender")
_room = BoundedSemaphore(100)


def send(task: str, thread_id: int) -> None:
    """No request waits for a broker, or fails with it: the database records the work, and the sweeper finds it."""
    if app.conf.broker_url.startswith("memory:"):
        _send(task, thread_id)
    elif _room.acquire(blocking=False):
        _sender.submit(_send, task, thread_id).add_done_callback(lambda _done: _room.release())


def _send(task: str, thread_id: int) -> None:
    try:
        app.send_task(task, (thread_id,), ignore_result=True)
    except BrokerError as error:
        logger.warning("The broker is unreachable, so thread %d must wait: %s", thread_id, error)
