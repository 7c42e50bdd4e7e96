from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from issues.models import Space, Status, Thread
from issues.models.threads import URL_LENGTH


class Connection(models.Model):
    """A repository or forum that is kept in step with a space."""

    class Kind(models.TextChoices):
        GITHUB = "github", _("GitHub issues")
        DISCUSSIONS = "discussions", _("GitHub Discussions")
        GITLAB = "gitlab", _("GitLab issues")
        GITEE = "gitee", _("Gitee issues")
        DISCOURSE = "discourse", _("Discourse forum")

    class Replies(models.TextChoices):
        OFF = "off", _("Do not reply")
        DRAFTS = "drafts", _("Write drafts, for a maintainer to send")
        AUTOMATIC = "automatic", _("Reply automatically")

    kind = models.CharField(max_length=20, choices=Kind)
    address = models.CharField(max_length=URL_LENGTH)  # As a browser shows it.
    source = models.CharField(max_length=URL_LENGTH, unique=True)  # Its threads' `source`.
    space = models.ForeignKey(Space, models.PROTECT, related_name="+")
    sealed_token = models.TextField(blank=True)
    closed_as = models.CharField(max_length=20, default=Status.RESOLVED)
    replies = models.CharField(max_length=10, choices=Replies, default=Replies.OFF)
    replies_since = models.DateTimeField(null=True)  # Issues from before are never answered.
    language = models.CharField(max_length=10)
    site_url = models.CharField(max_length=URL_LENGTH)  # For links, where DEJALOG_URL is not set.
    is_active = models.BooleanField(default=True)

    due_at = models.DateTimeField(default=timezone.now)
    leased_until = models.DateTimeField(null=True)  # While a worker has it.
    synced_at = models.DateTimeField(null=True)  # When it was last wholly in step.
    rechecked_at = models.DateTimeField(null=True)  # When old threads were last looked at.
    threads_read = models.PositiveIntegerField(default=0)  # In the current or the last run.
    is_catching_up = models.BooleanField(default=False)
    error = models.TextField(blank=True)
    warnings = models.JSONField(default=list)

    def __str__(self) -> str:
        return self.source

    def get_absolute_url(self) -> str:
        return reverse("connection", args=[self.pk])

    @property
    def is_running(self) -> bool:
        return self.leased_until is not None and self.leased_until > timezone.now()


class SourceReply(models.Model):
    """Dejalog's one comment on an issue. Its words are made anew whenever they are needed."""

    class State(models.TextChoices):
        DRAFT = "draft", _("Draft")
        APPROVED = "approved", _("Waiting to be sent")
        SENT = "sent", _("Sent")
        DISMISSED = "dismissed", _("Dismissed")

    thread = models.OneToOneField(Thread, models.CASCADE, primary_key=True, related_name="+")
    connection = models.ForeignKey(Connection, models.CASCADE, related_name="source_replies")
    case = models.ForeignKey(Thread, models.SET_NULL, null=True, related_name="+")
    state = models.CharField(max_length=10, choices=State)
    approved_digest = models.CharField(max_length=20, blank=True)  # Of what a maintainer read.
    sent_digest = models.CharField(max_length=20, blank=True)
    comment_id = models.CharField(max_length=50, blank=True)
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    checked_at = models.DateTimeField(default=timezone.now)  # When its words were last made.

    def __str__(self) -> str:
        return f"reply to thread {self.thread_id}"
