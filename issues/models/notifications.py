from django.db import models
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from issues.models.people import User
from issues.models.threads import Post, Status, Thread


class Subscription(models.Model):
    """It stays when a person stops watching, so that their next reply does not start it again."""

    thread = models.ForeignKey(Thread, models.CASCADE, related_name="subscriptions", db_index=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="subscriptions")
    is_watching = models.BooleanField(default=True)
    is_affected = models.BooleanField(default=False)  # "I have this too"

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["thread", "user"], name="one_subscription_each")
        ]

    def __str__(self) -> str:
        return f"user {self.user_id} on thread {self.thread_id}"


class Notification(models.Model):
    """A line in a person's inbox."""

    class Kind(models.TextChoices):
        REPLY = "reply", _("%(actor)s replied")
        OPENED = "opened", _("%(actor)s asked this")
        NOTE = "note", _("%(actor)s added an internal note")
        SHARED = "shared", _("%(actor)s shared this with you")
        MENTION = "mention", _("%(actor)s mentioned you")
        REFERENCE = "reference", _("%(actor)s referred to this in #%(other)s")
        ASSIGNED = "assigned", _("%(actor)s assigned this to you")
        SPLIT = "split", _("%(actor)s moved your reply here from #%(other)s")
        STATUS = "status", _("%(actor)s set the status to %(detail)s")
        RETEST = "retest", _("%(detail)s is released. Please try it, and say whether it fixes this")
        FIX = "fix", _("The same failure was resolved in #%(other)s")
        SECRET_SHOWN = "secret-shown", _("Your picture seems to show a secret. Remove it")
        REGRESSION = "regression", _("The failure that #%(other)s fixed is back, on %(detail)s")

    user = models.ForeignKey(User, models.CASCADE, related_name="notifications", db_index=False)
    thread = models.ForeignKey(Thread, models.CASCADE, related_name="notifications")
    kind = models.CharField(max_length=20, choices=Kind)
    actor = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    post = models.ForeignKey(Post, models.CASCADE, null=True, related_name="+")
    other = models.ForeignKey(Thread, models.CASCADE, null=True, related_name="+")
    detail = models.TextField(blank=True)  # A status or a version.
    is_read = models.BooleanField(default=False)
    mail_at = models.DateTimeField(null=True)  # When to send it by e-mail, if that is still to do.
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["user", "thread", "other"],
                condition=models.Q(kind="fix"),
                name="one_notice_per_fix",
            )
        ]
        indexes = [
            models.Index(fields=["user", "is_read"], name="notice_by_user"),
            models.Index(
                fields=["mail_at"], condition=models.Q(mail_at__isnull=False), name="notice_to_mail"
            ),
        ]

    def __str__(self) -> str:
        return self.text

    def get_absolute_url(self) -> str:
        return (self.post or self.thread).get_absolute_url()

    @property
    def text(self) -> str:
        detail = Status(self.detail).label if self.kind == self.Kind.STATUS else self.detail
        actor = self.actor.name if self.actor else gettext("Someone")
        wording = self.Kind(self.kind).label
        if self.kind == self.Kind.STATUS and self.other_id:
            wording = _("%(actor)s closed this as a duplicate of #%(other)s")
        return str(wording) % {
            "actor": actor,
            "other": self.other_id,
            "detail": detail,
        }


class OutgoingMail(models.Model):
    """An e-mail about an account, which the mail server has yet to take."""

    address = models.EmailField()
    subject = models.TextField()
    body = models.TextField()
    due_at = models.DateTimeField()
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.subject
