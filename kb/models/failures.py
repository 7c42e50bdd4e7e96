from django.db import models
from django.urls import reverse

from issues.models import Thread


class FailureGroup(models.Model):
    """The threads that have one cause, with their runs. Pages call it a failure.

    It holds nobody's words but a maintainer's. The rest is read from the threads that a reader may
    see, and a failure with no such thread does not exist for them.
    """

    title = models.TextField(blank=True)  # A maintainer's. Otherwise the cause line serves.
    is_symptom = models.BooleanField(default=False)
    # A maintainer has worked on it, so a new analyser takes no thread out of it.
    is_curated = models.BooleanField(default=False)
    merged_into = models.ForeignKey("self", models.CASCADE, null=True, related_name="+")

    def __str__(self) -> str:
        return self.title or f"failure {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("failure", args=[self.pk])


class FailureKey(models.Model):
    """The failure that threads and runs with this signature join."""

    signature = models.CharField(max_length=16, primary_key=True)
    failure = models.ForeignKey(FailureGroup, models.CASCADE, related_name="keys")
    has_successor = models.BooleanField(default=False)  # A later analyser's signature.

    def __str__(self) -> str:
        return self.signature


class Member(models.Model):
    """A thread's place in a failure."""

    class Audience(models.IntegerChoices):
        NOBODY = 0
        MAINTAINERS = 1
        EVERYONE = 2

    thread = models.OneToOneField(Thread, models.CASCADE, primary_key=True, related_name="member")
    failure = models.ForeignKey(
        FailureGroup, models.CASCADE, related_name="members", db_index=False
    )
    # Of its own cause. Empty if it has none, and None until the worker has read it.
    signature = models.CharField(max_length=16, blank=True, null=True)  # noqa: DJ001
    is_placed = models.BooleanField(default=False)  # By a split or a run, whatever its signature.
    # Who has been told that it is a regression.
    announced_to = models.PositiveSmallIntegerField(choices=Audience, default=Audience.NOBODY)

    class Meta:
        indexes = [models.Index(fields=["failure", "thread"], name="members_by_failure")]

    def __str__(self) -> str:
        return f"thread {self.thread_id} in failure {self.failure_id}"
