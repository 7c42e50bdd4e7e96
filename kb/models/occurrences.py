from django.db import models
from django.utils import timezone

from issues.models import Thread, User
from issues.models.threads import IDENTIFIER_LENGTH, URL_LENGTH


class Occurrence(models.Model):
    """One run that hit a thread's failure, the first included."""

    thread = models.ForeignKey(Thread, models.CASCADE, related_name="occurrences")
    reporter = models.ForeignKey(User, models.PROTECT, related_name="+")
    # Finds the thread before the worker has read it.
    signature = models.CharField(max_length=16, db_index=True)
    link = models.CharField(max_length=URL_LENGTH, blank=True)
    # Seen by its reporter and the maintainers alone, though its thread may be public.
    private = models.BooleanField(default=False)
    version = models.CharField(max_length=IDENTIFIER_LENGTH, blank=True, default="")
    branch = models.CharField(max_length=IDENTIFIER_LENGTH, blank=True, default="")
    environment = models.JSONField(default=dict)
    versions = models.TextField(blank=True, default="")  # As `searchable_versions` writes them.
    tests = models.TextField(blank=True, default="")  # One name a line.
    excerpt = models.TextField(blank=True, default="")
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"an occurrence of thread {self.thread_id}"

    @property
    def test_names(self) -> list[str]:
        return self.tests.splitlines()
