from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.db import models
from django.db.models.functions import Lower
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

NAME_LENGTH = 150
NAME_TAKEN = _("That user name is taken.")


class Role(models.TextChoices):
    MEMBER = "member", _("Member")
    MAINTAINER = "maintainer", _("Maintainer")
    ADMIN = "admin", _("Admin")


class UserManager(BaseUserManager["User"]):
    def get_by_natural_key(self, username: str | None) -> "User":
        return self.get(username__iexact=username)


class User(AbstractBaseUser):
    username = models.CharField(
        _("user name"),
        max_length=NAME_LENGTH,
        unique=True,
        validators=[UnicodeUsernameValidator()],
        error_messages={"unique": NAME_TAKEN},
    )
    role = models.CharField(max_length=20, choices=Role, default=Role.MEMBER)
    is_active = models.BooleanField(default=True)
    # Set for people known only from an import. Their `username` is made up, so it is never a local person's.
    imported_name = models.CharField(max_length=NAME_LENGTH, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    objects = UserManager()

    USERNAME_FIELD = "username"

    class Meta:
        constraints = [
            models.UniqueConstraint(Lower("username"), name="username_ignores_case", violation_error_message=NAME_TAKEN)
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def name(self) -> str:
        return self.imported_name or self.username


class Token(models.Model):
    """An API token. Only its digest is stored."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    digest = models.CharField(max_length=64, unique=True)
    prefix = models.CharField(max_length=12)  # Lets a person tell their tokens apart.
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.prefix}…"


class SetupLink(models.Model):
    """The one-time link that creates the first admin."""

    digest = models.CharField(max_length=64, unique=True)

    def __str__(self) -> str:
        return "setup link"
