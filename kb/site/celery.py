import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "kb.site.settings")

app = Celery("dejalog", include=["kb.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")
