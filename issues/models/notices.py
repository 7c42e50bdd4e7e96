from django.db import models
from django.utils import timezone

from issues.models.people import User
from issues.models.threads import Thread


class Notice(models.Model):
    """Tells a person that another thread now holds a fix for theirs."""

    user = models.ForeignKey(User, models.CASCADE, related_name="notices", db_index=False)
    thread = models.ForeignKey(Thread, models.CASCADE, related_name="notices")
    fix = models.ForeignKey(Thread, models.CASCADE, related_name="+")
    is_read = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "thread", "fix"], name="one_notice_per_fix")]

    def __str__(self) -> str:
        return f"thread {self.fix_id} may fix thread {self.thread_id}"
