from enum import IntFlag

from django.db import models

from issues.models import Thread
from kb.matching.ordering import Result
from kb.matching.verdicts import ReasonKind, Verdict


class Audience(IntFlag):
    """Whom a link is for. Each audience's links are ranked apart, among what it alone adds."""

    READERS = 1  # All who read the thread's space.
    ASKER = 2
    SPACE_MAINTAINERS = 4
    SITE_MAINTAINERS = 8


EVERY_AUDIENCE = ~Audience(0)


class Link(models.Model):
    """A stored `Result`. The target's words, status and visibility are read when it is shown."""

    thread = models.ForeignKey(Thread, models.CASCADE, related_name="links", db_index=False)
    target = models.ForeignKey(Thread, models.CASCADE, related_name="links_here")
    via = models.ForeignKey(Thread, models.CASCADE, null=True, related_name="+")
    audience = models.PositiveSmallIntegerField(default=Audience.READERS.value)
    score = models.FloatField()
    verdict = models.CharField(max_length=10)
    reasons = models.JSONField()
    probability = models.FloatField(default=0)
    signature = models.CharField(max_length=16, blank=True)
    target_signature = models.CharField(max_length=16, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["thread", "target", "via", "audience"], name="one_link_per_way"
            )
        ]

    def __str__(self) -> str:
        return f"thread {self.thread_id} to thread {self.target_id}"

    @property
    def result(self) -> Result:
        return Result(
            target_id=self.target_id,
            score=self.score,
            verdict=Verdict(self.verdict),
            reasons=[ReasonKind(reason) for reason in self.reasons],
            probability=self.probability,
            via_id=self.via_id,
            signature=self.signature,
            target_signature=self.target_signature,
        )


class LinkGeneration(models.Model):
    """Whether a thread's links are fresh, which they are while `built` equals `requested`.

    Whatever may outdate them raises `requested`. A worker notes that number before it ranks, and
    stores it as `built` with the links, so a request that comes meanwhile is not lost.
    """

    thread = models.OneToOneField(
        Thread, models.CASCADE, primary_key=True, related_name="link_generation"
    )
    requested = models.PositiveIntegerField(default=1)
    built = models.PositiveIntegerField(default=0)
    # The audiences whose links are to be rebuilt. The others' stay just as they are.
    stale_for = models.PositiveSmallIntegerField(default=EVERY_AUDIENCE.value)
    # What the worker last finished with: see `kb.pipeline.standing`.
    settled_standing = models.CharField(max_length=20, blank=True, default="")
    settled_revision = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return f"links of thread {self.thread_id}: {self.built} of {self.requested}"

    @property
    def is_fresh(self) -> bool:
        return self.built == self.requested


class ShownFix(models.Model):
    """All a thread's readers were shown a link to a fix, while it still waited for one."""

    thread = models.OneToOneField(
        Thread, models.CASCADE, primary_key=True, related_name="shown_fix"
    )

    def __str__(self) -> str:
        return f"a fix was shown in thread {self.thread_id}"
