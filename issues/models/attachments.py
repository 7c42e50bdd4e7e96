from django.db import models
from django.urls import reverse
from django.utils import timezone

from issues.models.people import User
from issues.models.threads import Post

FILE_NAME_LENGTH = 200


class Attachment(models.Model):
    class Kind(models.TextChoices):
        LOG = "log"
        IMAGE = "image"
        FILE = "file"

    class Recognition(models.TextChoices):
        READ = "read"
        CORRECTED = "corrected"

    post = models.ForeignKey(
        Post, models.CASCADE, null=True, related_name="attachments"
    )  # None until it is posted.
    uploader = models.ForeignKey(User, models.PROTECT, related_name="+")
    name = models.CharField(max_length=FILE_NAME_LENGTH)
    kind = models.CharField(max_length=10, choices=Kind)
    content_type = models.CharField(max_length=50)
    size = models.BigIntegerField()
    file = models.FileField()  # What a download gives.
    text = models.FileField(
        blank=True
    )  # A log in UTF-8: the same as `file`, unless that is an archive.
    is_scanned = models.BooleanField()  # Whether all of it was searched for secrets.
    text_size = models.BigIntegerField(default=0)
    line_count = models.BigIntegerField(default=0)
    line_starts = models.JSONField(
        default=list
    )  # Some [line, byte offset] pairs, to read from the middle.
    # Of a picture: who wrote its `text`, or blank while nobody has.
    recognition = models.CharField(max_length=10, choices=Recognition, blank=True, default="")
    shows_secret = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]
        indexes = [
            models.Index(
                fields=["post"],
                condition=models.Q(kind="image", recognition=""),
                name="unread_pictures",
            )
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("attachment", args=[self.pk])

    @property
    def log_key(self) -> str:
        return f"a{self.pk}"

    @property
    def recognized_text(self) -> str | None:
        if not self.recognition:
            return None
        if not self.text:
            return ""
        with self.text.storage.open(self.text.name) as file:
            return bytes(file.read()).decode()

    @property
    def stored_names(self) -> set[str]:
        return {self.file.name, self.text.name} - {""}
