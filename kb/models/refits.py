from django.db import models
from django.utils import timezone


class Refit(models.Model):
    """Weights for the probability of "same", fitted to this site's links. There is one at most."""

    weights = models.JSONField()
    # Of the shipped weights that it has beaten. It does not outlast them.
    shipped_version = models.CharField(max_length=20)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"refit of {self.created_at:%Y-%m-%d}"
