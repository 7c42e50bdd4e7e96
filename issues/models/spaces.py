from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

GENERAL_ID = 1  # A migration makes this space, and nothing removes it.
GENERAL_NAME = "General"
SLUG_LENGTH = 50
LABEL_LENGTH = 50


class Space(models.Model):
    """The threads of one product, team or customer."""

    slug = models.SlugField(max_length=SLUG_LENGTH, unique=True)
    name = models.TextField()
    description = models.TextField(blank=True)
    template = models.TextField(blank=True)  # What a new question starts from.
    private = models.BooleanField(default=False)  # To its members.
    members_add_labels = models.BooleanField(default=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("space", args=[self.slug])

    def is_untouched_general(self) -> bool:
        """Whether this is the general space, with the settings and labels that a new site has."""
        if self.pk != GENERAL_ID or self.name != GENERAL_NAME:
            return False
        has_settings = self.description or self.template or not self.members_add_labels
        return not has_settings and not any(label.is_defined for label in self.labels.all())


class SpaceRole(models.TextChoices):
    MEMBER = "member", _("Member")
    MAINTAINER = "maintainer", _("Maintainer")


class Membership(models.Model):
    space = models.ForeignKey(Space, models.CASCADE, related_name="memberships", db_index=False)
    user = models.ForeignKey("User", models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=20, choices=SpaceRole)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["space", "user"], name="one_role_each")]

    def __str__(self) -> str:
        return f"user {self.user_id} in space {self.space_id}"


class SpaceWatch(models.Model):
    """A person who is told of a space's new threads."""

    space = models.ForeignKey(Space, models.CASCADE, related_name="watches", db_index=False)
    user = models.ForeignKey("User", models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["space", "user"], name="one_watch_each")]

    def __str__(self) -> str:
        return f"user {self.user_id} watches space {self.space_id}"


class Colour(models.TextChoices):
    """Each has a shade for both themes, in the style sheet."""

    GREY = "grey", _("Grey")
    RED = "red", _("Red")
    ORANGE = "orange", _("Orange")
    GREEN = "green", _("Green")
    TEAL = "teal", _("Teal")
    BLUE = "blue", _("Blue")
    PURPLE = "purple", _("Purple")
    PINK = "pink", _("Pink")


class Label(models.Model):
    space = models.ForeignKey(Space, models.CASCADE, related_name="labels", db_index=False)
    name = models.CharField(max_length=LABEL_LENGTH, db_index=True)
    colour = models.CharField(max_length=10, choices=Colour, default=Colour.GREY)
    description = models.TextField(blank=True, default="")
    # By a maintainer. Any other is known only to those who see a thread that has it.
    is_defined = models.BooleanField(default=False)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["space", "name"], name="one_label_each")]

    def __str__(self) -> str:
        return self.name
