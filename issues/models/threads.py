from typing import Self

from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from issues.models.people import User

DEMO_SOURCE = "dejalog-demo"
LABEL_LENGTH = 50
IDENTIFIER_LENGTH = 200


class Status(models.TextChoices):
    OPEN = "open", _("Open")
    NEEDS_INFO = "needs-info", _("Needs info")
    FIX_PENDING = "fix-pending", _("Fix pending")
    RESOLVED = "resolved", _("Resolved")
    DUPLICATE = "duplicate", _("Duplicate")
    CLOSED = "closed", _("Closed")


UNSOLVED = (Status.OPEN, Status.NEEDS_INFO, Status.FIX_PENDING)


class Label(models.Model):
    name = models.CharField(max_length=LABEL_LENGTH, unique=True)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class ThreadQuerySet(models.QuerySet["Thread"]):
    def with_details(self) -> Self:
        """All that a list row or an API reply shows, in a fixed number of queries."""
        return self.select_related("author", "assignee", "duplicate_of").prefetch_related("labels")


class Thread(models.Model):
    title = models.TextField()
    # The author gave no title, so a better one may replace this.
    title_is_provisional = models.BooleanField(default=False)
    author = models.ForeignKey(User, models.PROTECT, related_name="threads")
    status = models.CharField(max_length=20, choices=Status, default=Status.OPEN)
    private = models.BooleanField(default=False)
    labels = models.ManyToManyField(Label, related_name="threads")
    accepted_post = models.ForeignKey("Post", models.SET_NULL, null=True, related_name="+")
    assignee = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    fixed_in = models.CharField(max_length=IDENTIFIER_LENGTH, blank=True)
    duplicate_of = models.ForeignKey("self", models.SET_NULL, null=True, related_name="duplicates")
    source = models.CharField(max_length=IDENTIFIER_LENGTH, blank=True)
    external_id = models.CharField(max_length=IDENTIFIER_LENGTH, blank=True)
    reply_count = models.PositiveIntegerField(default=0)
    revision = models.PositiveIntegerField(default=0)  # Counts this thread's changes.
    created_at = models.DateTimeField(default=timezone.now)
    updated_at = models.DateTimeField(default=timezone.now)

    objects = ThreadQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["external_id", "source"], condition=~models.Q(external_id=""), name="thread_identity"
            )
        ]
        indexes = [
            models.Index(fields=["-updated_at"], name="thread_by_activity"),
            models.Index(fields=["status", "-updated_at"], name="thread_by_status"),
        ]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("thread", args=[self.pk])

    @property
    def is_demo(self) -> bool:
        return self.source == DEMO_SOURCE

    @property
    def is_unsolved(self) -> bool:
        return self.status in UNSOLVED


class Post(models.Model):
    thread = models.ForeignKey(Thread, models.CASCADE, related_name="posts", db_index=False)
    number = models.PositiveIntegerField()  # The question is 0.
    author = models.ForeignKey(User, models.PROTECT, related_name="posts")
    text = models.TextField(blank=True)
    external_id = models.CharField(max_length=IDENTIFIER_LENGTH, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["thread", "number"], name="post_order")]

    def __str__(self) -> str:
        return f"post {self.number} of thread {self.thread_id}"

    def get_absolute_url(self) -> str:
        return f"{reverse('thread', args=[self.thread_id])}#post-{self.pk}"

    @property
    def is_question(self) -> bool:
        return self.number == 0


class Event(models.Model):
    """A line in a thread's timeline."""

    class Kind(models.TextChoices):
        OPENED = "opened"
        REPLIED = "replied"
        ACCEPTED = "accepted"
        REOPENED = "reopened"
        CORRECTED = "corrected"
        IMPORTED = "imported"

    DECISIONS = (Kind.ACCEPTED, Kind.REOPENED)

    thread = models.ForeignKey(Thread, models.CASCADE, related_name="events")
    kind = models.CharField(max_length=20, choices=Kind)
    actor = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    post = models.ForeignKey(Post, models.CASCADE, null=True, related_name="+")
    reason = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"thread {self.thread_id} {self.kind}"
