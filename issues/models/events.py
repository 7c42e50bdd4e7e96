from django.db import models
from django.utils import timezone

from issues.models.people import User
from issues.models.threads import Post, Thread


class Event(models.Model):
    """A line in a thread's timeline."""

    class Kind(models.TextChoices):
        OPENED = "opened"
        REPLIED = "replied"
        ACCEPTED = "accepted"
        SELF_ANSWERED = "self-answered"
        NO_FIX = "no-fix"
        REOPENED = "reopened"
        CORRECTED = "corrected"
        IMPORTED = "imported"
        CHANGED = "changed"
        DUPLICATE = "duplicate"
        RELEASED = "released"
        EDITED = "edited"
        HIDDEN = "hidden"
        RESTORED = "restored"
        SPLIT_TO = "split-to"
        SPLIT_FROM = "split-from"
        REFERENCED = "referenced"
        PURGED = "purged"
        DETACHED = "detached"

    # The posts themselves show these.
    UNSHOWN = (Kind.OPENED, Kind.REPLIED, Kind.IMPORTED, Kind.EDITED)

    thread = models.ForeignKey(Thread, models.CASCADE, related_name="events")
    kind = models.CharField(max_length=20, choices=Kind)
    actor = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    post = models.ForeignKey(Post, models.CASCADE, null=True, related_name="+")
    other = models.ForeignKey(Thread, models.CASCADE, null=True, related_name="+")
    reason = models.TextField(blank=True)
    field = models.CharField(max_length=20, blank=True)
    old = models.TextField(blank=True)
    new = models.TextField(blank=True)
    internal = models.BooleanField(default=False)  # Only maintainers see it.
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"thread {self.thread_id} {self.kind}"
