from datetime import timedelta

from allauth.account.forms import default_token_generator
from allauth.account.utils import user_pk_to_url_str
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.db.models import Q, QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from issues import access
from issues.accounts.secrets import digest_of, new_secret
from issues.actions.tokens import issue_token
from issues.errors import ConflictError, ForbiddenError, RefusalError
from issues.models import Invitation, Role, User
from issues.models.people import NAME_TAKEN

_INVITATION_LIFE = timedelta(days=7)


@transaction.atomic
def enrol(user: User, invitation_secret: str | None) -> User:
    """Save a new person, with the role of the invitation that they use up."""
    if invitation_secret:
        invitations = Invitation.objects.valid(invitation_secret)
        role = invitations.values_list("role", flat=True).first()
        if not (role and invitations.delete()[0]):
            raise ForbiddenError(_("This link has been used or replaced."))
        user.role = role
    try:
        with transaction.atomic():
            user.save()
    except IntegrityError:
        raise ConflictError(NAME_TAKEN, "username") from None
    return user


@transaction.atomic
def create_token(username: str, role: str | None = None, space: str = "") -> tuple[User, str]:
    """Return a user and a new token. A missing user is created, without a password.

    An existing user's role changes only when one is given.
    """
    username = User.normalize_username(username)
    user = User.objects.local().filter(username__iexact=username).first()
    if user is None:
        user = User(username=username)
        user.set_unusable_password()
        try:
            user.full_clean()
        except ValidationError as error:
            raise RefusalError(error.messages[0], "username") from None
    user.role = role or user.role
    return user, issue_token(enrol(user, None), space=space)[1]


@transaction.atomic
def issue_setup_link() -> str | None:
    """A path that creates an admin, replacing any earlier one; None once an admin can sign in."""
    Invitation.objects.filter(inviter=None).delete()
    can_sign_in = ~Q(password__startswith=UNUSABLE_PASSWORD_PREFIX) | Q(socialaccount__isnull=False)
    if User.objects.filter(can_sign_in, role=Role.ADMIN, is_active=True).exists():
        return None
    return _invitation("first-admin", Role.ADMIN, None)


def invite(admin: User, role: str) -> str:
    """A path that lets one person sign up."""
    access.require_admin(admin)
    return _invitation("invitation", role, admin)


def open_invitations(admin: User) -> QuerySet[Invitation]:
    access.require_admin(admin)
    invitations = Invitation.objects.filter(expires_at__gt=timezone.now())
    return invitations.select_related("inviter").order_by("-pk")


def withdraw_invitation(admin: User, pk: int) -> None:
    open_invitations(admin).filter(pk=pk).delete()


@transaction.atomic
def change_person(
    admin: User, person: User, *, role: str | None = None, is_active: bool | None = None
) -> User:
    access.require_admin(admin)
    # Locked together, or two admins could each demote the other.
    admins = list(
        User.objects.select_for_update(no_key=True)
        .filter(role=Role.ADMIN, is_active=True)
        .order_by("pk")
    )
    person.refresh_from_db()
    person.role = role or person.role
    if is_active not in (None, person.is_active):
        # Coming back must not revive a session or a token that someone else may hold by now.
        person.is_active = not person.is_active
        person.session_version += 1
        person.tokens.all().delete()
    if not (person.is_active and access.is_admin(person)):
        if admins == [person]:
            raise ConflictError(_("This is the only admin. Make someone else an admin first."))
        Invitation.objects.filter(inviter=person).delete()
    person.save(update_fields=["role", "is_active", "session_version"])
    return person


def password_reset_path(admin: User, person: User) -> str:
    """For an admin to pass on, so that a forgotten password needs no e-mail."""
    access.require_admin(admin)
    keys = {"uidb36": user_pk_to_url_str(person), "key": default_token_generator.make_token(person)}
    return reverse("account_reset_password_from_key", kwargs=keys)


def set_preferences(
    user: User,
    *,
    language: str = "",
    wants_mail: bool | None = None,
    wants_digest: bool | None = None,
) -> None:
    user.language = language or user.language
    user.wants_mail = user.wants_mail if wants_mail is None else wants_mail
    user.wants_digest = user.wants_digest if wants_digest is None else wants_digest
    user.save(update_fields=["language", "wants_mail", "wants_digest"])


def _invitation(route: str, role: str, inviter: User | None) -> str:
    secret, expires_at = new_secret(), timezone.now() + _INVITATION_LIFE
    Invitation.objects.create(
        digest=digest_of(secret), role=role, inviter=inviter, expires_at=expires_at
    )
    return reverse(route, args=[secret])
