from typing import Self

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from issues.models import Post, Thread, User
from issues.models.threads import OPEN_IN_SPACE, PUBLIC


class FeedbackQuerySet(models.QuerySet["Feedback"]):
    def shared(self) -> Self:
        """Keep what was said where all the target's readers see it. Only that counts for them."""
        is_beside_target = OPEN_IN_SPACE & models.Q(space=models.OuterRef("target__space"))
        threads = Thread.objects.filter(PUBLIC | is_beside_target, pk=models.OuterRef("thread"))
        return self.filter(models.Exists(threads))

    def decisions(self) -> dict[tuple[int, int], str]:
        """Return the newest word of the asker or a maintainer, by thread id and target id."""
        rows = self.filter(can_manage=True).values_list("thread", "target", "kind")
        return {(thread, target): kind for thread, target, kind in rows}


class Feedback(models.Model):
    """What a person said of a link. It stands apart from the link, so relinking cannot lose it."""

    class Kind(models.TextChoices):
        LINKED = "linked", _("Linked")
        SOLVED = "solved", _("Solved it")
        TRIED = "tried", _("Tried it")
        DIFFERENT = "different", _("Different")

    thread = models.ForeignKey(Thread, models.CASCADE, related_name="feedback", db_index=False)
    target = models.ForeignKey(Thread, models.CASCADE, related_name="+")
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    kind = models.CharField(max_length=10, choices=Kind)
    can_manage = models.BooleanField()  # Given by the asker or a maintainer.
    # The target's fix at the time.
    answer = models.ForeignKey(Post, models.SET_NULL, null=True, related_name="+")
    # The thread's cause that it is about. The signature is renewed when the analyser changes.
    cause_text = models.TextField(blank=True)
    signature = models.CharField(max_length=16, blank=True, db_index=True)
    created_at = models.DateTimeField(default=timezone.now)

    objects = FeedbackQuerySet.as_manager()

    class Meta:
        ordering = ["created_at"]
        constraints = [
            models.UniqueConstraint(fields=["thread", "target", "user"], name="one_opinion_each")
        ]

    def __str__(self) -> str:
        return f"{self.kind}: thread {self.thread_id} to thread {self.target_id}"
