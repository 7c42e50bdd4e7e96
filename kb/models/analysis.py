from collections.abc import Iterable
from typing import Self

from django.db import models

from issues.models import Attachment, Post, Thread
from kb.analysis.results import TITLE_LINE
from kb.matching.agreement import failure_keys
from kb.matching.profile import CauseLike


class PostAnalysis(models.Model):
    """What the analyser found in one post, so that a reply does not have the others read again."""

    post = models.OneToOneField(Post, models.CASCADE, primary_key=True, related_name="analysis")
    analyzer_version = models.CharField(max_length=20)
    analysis = models.JSONField()

    def __str__(self) -> str:
        return f"analysis of post {self.post_id}"


class AttachmentAnalysis(models.Model):
    """The same for a text file."""

    attachment = models.OneToOneField(
        Attachment, models.CASCADE, primary_key=True, related_name="analysis"
    )
    analyzer_version = models.CharField(max_length=20)
    analysis = models.JSONField()
    extract = models.TextField()  # The lines that search and known issues cover.

    def __str__(self) -> str:
        return f"analysis of attachment {self.attachment_id}"


class Diagnosis(models.Model):
    """What the analyses of a thread's posts and files add up to."""

    thread = models.OneToOneField(
        Thread, models.CASCADE, primary_key=True, related_name="diagnosis"
    )
    analyzer_version = models.CharField(max_length=20)
    judge_version = models.CharField(max_length=20, blank=True)  # Of what looked for its fix.
    toolchain = models.CharField(max_length=50, blank=True)
    category = models.CharField(max_length=20)
    environment = models.JSONField(default=dict)
    versions = models.TextField(blank=True, default="")  # As `searchable_versions` writes them.
    is_cut_off = models.BooleanField(default=False)
    # From the question to the first reply by someone else, and to the fix.
    seconds_to_reply = models.BigIntegerField(null=True)
    seconds_to_fix = models.BigIntegerField(null=True)

    def __str__(self) -> str:
        return f"diagnosis of thread {self.thread_id}"


class CauseQuerySet(models.QuerySet["Cause"]):
    def specific(self) -> Self:
        """Keep the causes that have a `failure_key`. It is their signature."""
        return self.filter(is_vague=False)

    def with_failure(self, *keys: str) -> Self:
        return self.specific().filter(signature__in=keys)

    def same_failure_as(self, causes: Iterable[CauseLike]) -> Self:
        return self.with_failure(*failure_keys(causes))

    def leading(self) -> Self:
        """Keep each thread's first cause."""
        return self.filter(rank=0)

    def grouping(self) -> Self:
        """Keep the causes that decide which failure their thread belongs to."""
        return self.leading().specific().filter(is_asked_about=True)


class Cause(models.Model):
    """One of a thread's distinct causes. The fields from `line` on mirror `kb.analysis.Cause`."""

    thread = models.ForeignKey(Thread, models.CASCADE, related_name="causes")
    post = models.ForeignKey(Post, models.CASCADE, related_name="+")
    attachment = models.ForeignKey(Attachment, models.CASCADE, null=True, related_name="+")
    rank = models.PositiveSmallIntegerField()
    # The thread's fix is for these, and not for others that were brought up in replies.
    is_asked_about = models.BooleanField()
    line = models.PositiveIntegerField()
    column = models.PositiveIntegerField()
    text = models.TextField()
    context = models.JSONField(default=list)
    wrappers = models.JSONField(default=list)
    codes = models.JSONField(default=list)
    operator = models.CharField(max_length=80, blank=True)
    category = models.CharField(max_length=20)
    confidence = models.FloatField()
    repeats = models.PositiveIntegerField()
    signature = models.CharField(max_length=16)
    is_vague = models.BooleanField()
    is_symptom = models.BooleanField(default=False)
    subjects = models.JSONField(default=list)
    frames = models.JSONField(default=list)
    is_marked = models.BooleanField()
    member = models.TextField(blank=True, default="")
    member_line = models.PositiveIntegerField(null=True)
    tests = models.JSONField(default=list)

    objects = CauseQuerySet.as_manager()

    class Meta:
        ordering = ["rank"]
        indexes = [models.Index(fields=["signature", "thread"], name="failure_by_signature")]

    def __str__(self) -> str:
        return self.text

    @property
    def test(self) -> str | None:
        return next(iter(self.tests), None)

    @property
    def log_key(self) -> str:
        if self.attachment_id:
            return Attachment(pk=self.attachment_id).log_key
        return Post(pk=self.post_id).log_key


def key_lines_of(causes: Iterable[Cause]) -> dict[int, set[int]]:
    """Return the numbers of the lines that hold a cause, by post id."""
    key_lines: dict[int, set[int]] = {}
    for cause in causes:
        if not cause.attachment_id and cause.line != TITLE_LINE:
            key_lines.setdefault(cause.post_id, set()).add(cause.line)
    return key_lines
