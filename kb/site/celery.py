import logging
import os

from celery import Celery
from kombu.exceptions import OperationalError as BrokerError

logger = logging.getLogger(__name__)

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "kb.site.settings")

SLOW_QUEUE = "slow"

app = Celery("dejalog", include=["kb.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")


def send(task: str, thread_id: int) -> None:
    """A request succeeds without the broker, since the database records the work."""
    try:
        app.send_task(task, (thread_id,), ignore_result=True)
    except BrokerError as error:
        logger.warning("The broker is unreachable, so thread %d must wait: %s", thread_id, error)
