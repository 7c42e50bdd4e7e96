from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from issues.models import Space, Thread, User

UNCOUNTED = 2**63 - 1


class KnownIssue(models.Model):
    """A curated article, with a rule that says which reports it answers."""

    class RuleKind(models.TextChoices):
        SIGNATURE = "signature", _("A cause line, whatever its times, ids and folders")
        PATTERN = "pattern", _("A regular expression, anywhere in the text")

    title = models.TextField()
    symptom = models.TextField(blank=True)
    cause = models.TextField(blank=True)
    fix = models.TextField()
    affected = models.CharField(max_length=200, blank=True)
    fixed_in = models.CharField(max_length=200, blank=True)
    rule_kind = models.CharField(max_length=10, choices=RuleKind, default=RuleKind.SIGNATURE)
    # The cause's own text, since its signature may change with the analyser. Empty in a how-to.
    rule = models.TextField()
    # The rule has yet to be tried on the threads with a lower id.
    counted_from = models.BigIntegerField(default=UNCOUNTED)
    published = models.BooleanField(default=True)
    thread = models.ForeignKey(Thread, models.SET_NULL, null=True, related_name="+")
    # Without one, it is for the whole site.
    space = models.ForeignKey(Space, models.PROTECT, null=True, related_name="+")
    starter_name = models.CharField(max_length=100, blank=True)
    source_url = models.URLField(max_length=500, blank=True)  # Where a starter was reported.
    updated_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("known-issue", args=[self.pk])


class KnownIssueHit(models.Model):
    """A stored thread that an article's rule hits."""

    known_issue = models.ForeignKey(KnownIssue, models.CASCADE, related_name="hits", db_index=False)
    thread = models.ForeignKey(Thread, models.CASCADE, related_name="known_issue_hits")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["known_issue", "thread"], name="one_hit")]

    def __str__(self) -> str:
        return f"known issue {self.known_issue_id} hits thread {self.thread_id}"


class KnownIssueRevision(models.Model):
    known_issue = models.ForeignKey(KnownIssue, models.CASCADE, related_name="revisions")
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    content = models.JSONField()
    space = models.ForeignKey(Space, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"a revision of known issue {self.known_issue_id}"
