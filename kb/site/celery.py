import os

from celery import Celery
from celery.signals import setup_logging, task_postrun
from django.db import close_old_connections

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "kb.site.settings")

# Celery would otherwise set up a log of its own, which masks nothing.
setup_logging.connect(lambda **_details: None, weak=False)
task_postrun.connect(lambda **_details: close_old_connections(), weak=False)

app = Celery("dejalog", include=["kb.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()  # Other modules reach it as `celery.current_app`, from any thread.
