from typing import Self

from django.core.validators import RegexValidator
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from issues.models.people import User
from issues.models.spaces import Label, Space

DEMO_SOURCE = "dejalog-demo"
IDENTIFIER_LENGTH = 200
URL_LENGTH = 1_000
WEB_ADDRESS = RegexValidator(r"^https?://\S+$", _("This must be an http or https address."))


class Status(models.TextChoices):
    OPEN = "open", _("Open")
    NEEDS_INFO = "needs-info", _("Needs info")
    FIX_PENDING = "fix-pending", _("Fix pending")
    RESOLVED = "resolved", _("Resolved")
    DUPLICATE = "duplicate", _("Duplicate")
    CLOSED = "closed", _("Closed")


UNSOLVED = (Status.OPEN, Status.NEEDS_INFO, Status.FIX_PENDING)
OPEN_IN_SPACE = models.Q(private=False, hidden=False)
PUBLIC = models.Q(private=False, hidden=False, in_private_space=False)

_ROW_FIELDS = (
    "title",
    "status",
    "private",
    "hidden",
    "space",
    "priority",
    "label_names",
    "accepted_post",
    "answered_in_question",
    "fixed_at_source",
    "fix_basis",
    "fixed_in",
    "source",
    "reply_count",
    "affected_count",
    "updated_at",
    "author__username",
    "author__imported_name",
    "assignee__username",
    "assignee__imported_name",
)


class Priority(models.TextChoices):
    URGENT = "urgent", _("Urgent")
    HIGH = "high", _("High")
    NORMAL = "normal", _("Normal")
    LOW = "low", _("Low")


class Turn(models.TextChoices):
    """Where the conversation stands. An open thread waits for a helper unless it is ANSWERED."""

    UNANSWERED = "unanswered"
    ANSWERED = "answered"
    ASKER_REPLIED = "asker-replied"
    REOPENED = "reopened"


class FixBasis(models.TextChoices):
    """Why a post is taken for its thread's fix."""

    ACCEPTED = "accepted", _("Accepted answer")
    CONFIRMED = "confirmed", _("Confirmed fix")
    LIKELY = "likely", _("Likely fix, unconfirmed")


class ThreadQuerySet(models.QuerySet["Thread"]):
    def public(self) -> Self:
        """Keep the threads that anyone may read."""
        return self.filter(PUBLIC)

    def as_filter(self, field: str) -> models.Exists:
        """Return a filter for rows whose `field` is one of these threads.

        The database then looks up each row's thread. Given a join, SQLite might walk all of these.
        """
        return models.Exists(self.filter(pk=models.OuterRef(field)))

    def with_details(self) -> Self:
        """Fetch the people and the space that a page or an API reply names in the same query."""
        return self.select_related("author", "assignee", "space")

    def with_masters(self) -> Self:
        """Fetch what each duplicate leads to as well, for a list that may hold many."""
        return self.with_details().select_related("duplicate_of")

    def as_rows(self) -> Self:
        """Fetch only what a list row shows. Each column costs time, in Django more than in SQL."""
        return self.select_related("author", "assignee").only(*_ROW_FIELDS)


class Thread(models.Model):
    title = models.TextField()
    # The author gave no title, so a better one may replace this.
    title_is_provisional = models.BooleanField(default=False)
    author = models.ForeignKey(User, models.PROTECT, related_name="threads")
    status = models.CharField(max_length=20, choices=Status, default=Status.OPEN)
    private = models.BooleanField(default=False)
    hidden = models.BooleanField(default=False)  # By a maintainer.
    space = models.ForeignKey(Space, models.PROTECT, related_name="threads", db_index=False)
    in_private_space = models.BooleanField(default=False)  # Copied, to spare every list a join.
    shared_with = models.ManyToManyField(User, related_name="shared_threads")
    priority = models.CharField(max_length=10, choices=Priority, default=Priority.NORMAL)
    turn = models.CharField(max_length=20, choices=Turn, default=Turn.UNANSWERED)
    labels = models.ManyToManyField(Label, related_name="threads")
    label_names = models.JSONField(
        default=list
    )  # The same, sorted, so that showing them takes no query.
    accepted_post = models.ForeignKey("Post", models.SET_NULL, null=True, related_name="+")
    answered_in_question = models.BooleanField(
        default=False
    )  # A person said that the question holds the fix.
    fixed_at_source = models.BooleanField(
        default=False
    )  # Its tracker says so, though no post need say how.
    # What the worker last found, kept here for lists and ranking. Empty for no fix, and None until
    # it has looked.
    fix_basis = models.CharField(max_length=10, choices=FixBasis, blank=True, null=True)  # noqa: DJ001
    assignee = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    fixed_in = models.CharField(max_length=IDENTIFIER_LENGTH, blank=True)
    duplicate_of = models.ForeignKey("self", models.SET_NULL, null=True, related_name="duplicates")
    source = models.CharField(max_length=IDENTIFIER_LENGTH, blank=True)
    external_id = models.CharField(max_length=IDENTIFIER_LENGTH, blank=True)
    source_url = models.CharField(max_length=URL_LENGTH, blank=True)
    source_stamp = models.CharField(
        max_length=40, blank=True
    )  # Tells an importer whether the source has changed.
    reply_count = models.PositiveIntegerField(default=0)  # Hidden replies are left out.
    affected_count = models.PositiveIntegerField(default=1)  # The asker, and all who have this too.
    revision = models.PositiveIntegerField(default=0)  # Counts this thread's changes.
    created_at = models.DateTimeField(default=timezone.now)
    updated_at = models.DateTimeField(default=timezone.now)

    objects = ThreadQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["external_id", "source"],
                condition=~models.Q(external_id=""),
                name="thread_identity",
            )
        ]
        indexes = [
            models.Index(fields=["-updated_at", "-id"], name="thread_by_activity"),
            models.Index(fields=["-created_at", "-id"], name="thread_by_age"),
            models.Index(fields=["status", "-updated_at", "-id"], name="thread_by_status"),
            models.Index(fields=["status", "turn", "-created_at", "-id"], name="thread_by_queue"),
            models.Index(fields=["space", "-updated_at", "-id"], name="thread_by_space"),
            models.Index(fields=["source", "external_id"], name="thread_by_source"),
            models.Index(fields=["external_id"], name="thread_by_external_id"),
            models.Index(fields=["id"], condition=~PUBLIC, name="thread_not_public"),
        ]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("thread", args=[self.pk])

    @property
    def is_demo(self) -> bool:
        return self.source == DEMO_SOURCE

    @property
    def is_unsolved(self) -> bool:
        return self.status in UNSOLVED

    @property
    def is_open_in_space(self) -> bool:
        return not (self.private or self.hidden)

    @property
    def is_public(self) -> bool:
        return self.is_open_in_space and not self.in_private_space

    def is_seen_with(self, other: "Thread") -> bool:
        """Whether the readers of another thread's space may all see this one."""
        return self.is_public or (self.is_open_in_space and self.space_id == other.space_id)

    @property
    def posts_and_notes(self) -> models.Manager["Post"]:
        return self.posts(manager="with_notes")

    @property
    def is_settled(self) -> bool:
        """Whether a person has named its fix."""
        return bool(self.accepted_post_id) or self.answered_in_question

    @property
    def is_closed_without_fix(self) -> bool:
        """Whether it is resolved in name only, as a tracker's threads closed for silence are."""
        was_read = self.fix_basis is not None
        has_fix = self.is_settled or self.fix_basis or self.fixed_in or self.fixed_at_source
        return self.status == Status.RESOLVED and was_read and not has_fix

    @property
    def shown_basis(self) -> FixBasis | None:
        """Return how sure its fix is, as far as its own row tells."""
        if self.accepted_post_id:
            return FixBasis.ACCEPTED
        if self.answered_in_question:
            return FixBasis.CONFIRMED
        found = (FixBasis.CONFIRMED, FixBasis.LIKELY)
        return next((basis for basis in found if basis == self.fix_basis), None)

    @property
    def shown_status(self) -> str:
        return Status.CLOSED if self.is_closed_without_fix else self.status

    @property
    def status_label(self) -> StrOrPromise:
        return (
            _("Closed without a fix") if self.is_closed_without_fix else self.get_status_display()
        )


class _WithoutNotes(models.Manager["Post"]):
    def get_queryset(self) -> models.QuerySet["Post"]:
        return super().get_queryset().filter(internal=False)


class Post(models.Model):
    thread = models.ForeignKey(Thread, models.CASCADE, related_name="posts", db_index=False)
    number = models.PositiveIntegerField()  # The question is 0.
    author = models.ForeignKey(User, models.PROTECT, related_name="posts")
    text = models.TextField(blank=True)
    mentions = models.JSONField(default=list)  # User names, in lower case.
    hidden = models.BooleanField(default=False)  # By a maintainer.
    internal = models.BooleanField(default=False)  # A note that only maintainers see.
    ruled_out = models.BooleanField(default=False)  # A person said that it is not the thread's fix.
    version = models.PositiveIntegerField(default=1)
    external_id = models.CharField(max_length=IDENTIFIER_LENGTH, blank=True)
    edited_at = models.DateTimeField(null=True)
    created_at = models.DateTimeField(default=timezone.now)

    # Code that forgets about notes leaves them out, as does `thread.posts`.
    objects = _WithoutNotes()
    with_notes = models.Manager["Post"]()

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["thread", "number"], name="post_order")]

    def __str__(self) -> str:
        return f"post {self.number} of thread {self.thread_id}"

    def get_absolute_url(self) -> str:
        return f"{reverse('thread', args=[self.thread_id])}#post-{self.pk}"

    @property
    def is_question(self) -> bool:
        return self.number == 0

    @property
    def label(self) -> str:
        if self.is_question:
            return gettext("The question")
        parts = {"number": self.number, "name": self.author.name}
        return gettext("Reply %(number)d, by %(name)s") % parts

    @property
    def log_key(self) -> str:
        return f"p{self.pk}"


class PostRevision(models.Model):
    """A post's text as it was before an edit."""

    post = models.ForeignKey(Post, models.CASCADE, related_name="revisions")
    version = models.PositiveIntegerField()
    text = models.TextField(blank=True)
    replaced_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    replaced_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"version {self.version} of post {self.post_id}"
