import uuid
from urllib.parse import urlsplit

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from issues.models.people import User
from issues.models.spaces import Space
from issues.models.threads import URL_LENGTH, Post, Thread

TEST_TOPIC = "webhook.test"


class Topic(models.TextChoices):
    OPENED = "thread.opened", _("New thread")
    REPLIED = "thread.replied", _("New reply")
    STATUS = "thread.status_changed", _("Status changed")
    REGRESSED = "failure.regressed", _("A fixed failure is back")
    DIGEST = "digest.weekly", _("Weekly digest")


class Webhook(models.Model):
    class Kind(models.TextChoices):
        STANDARD = "standard", _("Standard webhook")
        FEISHU = "feishu", _("Feishu")
        DINGTALK = "dingtalk", _("DingTalk")
        WECOM = "wecom", _("WeCom")
        SLACK = "slack", "Slack"

    name = models.CharField(max_length=100, blank=True, default="")
    kind = models.CharField(max_length=10, choices=Kind)
    url = models.CharField(max_length=URL_LENGTH)  # For a chat, this is a secret too.
    secret = models.CharField(max_length=200, blank=True)
    topics = models.JSONField()
    # Without one, it hears of all public threads.
    space = models.ForeignKey(Space, models.CASCADE, null=True, related_name="+")
    language = models.CharField(max_length=10)
    site_url = models.CharField(max_length=URL_LENGTH)  # For links, where DEJALOG_URL is not set.
    is_active = models.BooleanField(default=True)
    quiet_until = models.DateTimeField(
        default=timezone.now
    )  # Paces its deliveries, and keeps two senders apart.

    def __str__(self) -> str:
        return self.name or f"{self.get_kind_display()} · {urlsplit(self.url).hostname}"

    def may_hear_of(self, thread: Thread) -> bool:
        if self.space_id is None:
            return thread.is_public
        return thread.space_id == self.space_id and thread.is_open_in_space


class Delivery(models.Model):
    """One message to one webhook. News of a thread is worded when it is sent."""

    class State(models.TextChoices):
        PENDING = "pending", _("Waiting")
        SENT = "sent", _("Sent")
        FAILED = "failed", _("Failed")
        WITHHELD = "withheld", _("Withheld: no longer public")

    webhook = models.ForeignKey(Webhook, models.CASCADE, related_name="deliveries")
    message_id = models.UUIDField(default=uuid.uuid4)
    topic = models.CharField(max_length=30)
    # None for a test or a digest.
    thread = models.ForeignKey(Thread, models.CASCADE, null=True, related_name="+")
    post = models.ForeignKey(Post, models.CASCADE, null=True, related_name="+")
    actor = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    status = models.CharField(max_length=20, blank=True)  # The thread's, at the time.
    details = models.JSONField(default=dict)  # More for a program. It quotes no post.
    # A digest's words for a chat, and its page.
    text = models.TextField(blank=True, default="")
    path = models.CharField(max_length=URL_LENGTH, default="/")
    state = models.CharField(max_length=10, choices=State, default=State.PENDING)
    attempts = models.PositiveSmallIntegerField(default=0)
    outcome = models.TextField(blank=True)
    due_at = models.DateTimeField(default=timezone.now)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        indexes = [
            models.Index(
                fields=["due_at"], condition=models.Q(state="pending"), name="delivery_to_send"
            )
        ]

    def __str__(self) -> str:
        return f"{self.topic} to webhook {self.webhook_id}"
