from functools import cached_property
from typing import NamedTuple

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.db import models
from django.db.models.functions import Lower
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext_lazy as _

from issues.accounts.secrets import digest_of

NAME_LENGTH = 150
NAME_TAKEN = _("That user name is taken.")


class Role(models.TextChoices):
    MEMBER = "member", _("Member")
    MAINTAINER = "maintainer", _("Maintainer")
    ADMIN = "admin", _("Admin")


class Grants(NamedTuple):
    roles: dict[int, str]  # By space id.
    shared_ids: list[int]  # Of the threads that are shared with the person.


class UserManager(BaseUserManager["User"]):
    def get_by_natural_key(self, username: str | None) -> "User":
        return self.get(username__iexact=username)

    def local(self) -> models.QuerySet["User"]:
        return self.filter(imported_name="")


class User(AbstractBaseUser):
    username = models.CharField(
        _("user name"),
        max_length=NAME_LENGTH,
        unique=True,
        validators=[UnicodeUsernameValidator()],
        error_messages={"unique": NAME_TAKEN},
    )
    email = models.EmailField(_("e-mail address"), blank=True)
    wants_mail = models.BooleanField(default=True)
    wants_digest = models.BooleanField(default=False)
    digest_sent_at = models.DateTimeField(null=True, blank=True)
    language = models.CharField(max_length=10, blank=True)
    role = models.CharField(max_length=20, choices=Role, default=Role.MEMBER)
    is_active = models.BooleanField(default=True)
    # Set for people known only from an import. Their `username` is made up, so it is never a local
    # person's.
    imported_name = models.CharField(max_length=NAME_LENGTH, blank=True)
    # The local account of such a person, which is given what they wrote.
    linked_to = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="+")
    session_version = models.PositiveIntegerField(default=0)  # Raising it ends their sessions.
    created_at = models.DateTimeField(default=timezone.now)

    objects = UserManager()

    limited_to: int | None = None  # A space's id, for a request whose token allows no other.

    USERNAME_FIELD = "username"

    class Meta:
        constraints = [
            models.UniqueConstraint(
                Lower("username"), name="username_ignores_case", violation_error_message=NAME_TAKEN
            )
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def name(self) -> str:
        return self.imported_name or self.username

    @cached_property
    def grants(self) -> Grants:
        """What the person was given beyond their role. It is read once for each request."""
        roles = self.memberships.values_list("space", "role")
        shared = self.shared_threads.values_list("pk", models.Value(""))
        rows = list(roles.union(shared, all=True))
        return Grants(
            {pk: role for pk, role in rows if role}, [pk for pk, role in rows if not role]
        )

    def get_session_auth_hash(self) -> str:
        plain = super().get_session_auth_hash()
        if not self.session_version:
            return plain
        return salted_hmac(str(self.session_version), plain, algorithm="sha256").hexdigest()


class Token(models.Model):
    """An API token. Only its digest is stored."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    digest = models.CharField(max_length=64, unique=True)
    prefix = models.CharField(max_length=12)  # Lets a person tell their tokens apart.
    name = models.CharField(max_length=NAME_LENGTH, blank=True)
    read_only = models.BooleanField(default=False)
    space = models.ForeignKey("Space", models.CASCADE, null=True, related_name="+")  # Its limit.
    expires_at = models.DateTimeField(null=True)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.prefix}…"

    @property
    def is_expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= timezone.now()


class InvitationManager(models.Manager["Invitation"]):
    def valid(self, secret: str) -> models.QuerySet["Invitation"]:
        return self.filter(digest=digest_of(secret), expires_at__gt=timezone.now())


class Invitation(models.Model):
    """A one-time link that lets a person sign up. The first admin's has no inviter."""

    digest = models.CharField(max_length=64, unique=True)
    role = models.CharField(max_length=20, choices=Role)
    inviter = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    expires_at = models.DateTimeField()

    objects = InvitationManager()

    def __str__(self) -> str:
        return f"invitation of a {self.role}"
