from django.db import models

from issues.models import Thread


class Embedding(models.Model):
    """What a thread's title and opening prose mean, to one model."""

    thread = models.OneToOneField(Thread, models.CASCADE, primary_key=True, related_name="+")
    model = models.CharField(max_length=300)
    digest = models.CharField(max_length=16)  # Of the text, so that only an edit embeds it again.
    vector = models.BinaryField()  # A signed byte for each dimension.

    def __str__(self) -> str:
        return f"embedding of thread {self.thread_id}"
