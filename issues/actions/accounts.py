from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.utils.translation import gettext as _

from issues.accounts.secrets import digest_of, new_secret
from issues.errors import ConflictError, ForbiddenError, RefusalError
from issues.models import Role, SetupLink, User
from issues.models.people import NAME_TAKEN

TOKEN_PREFIX = "djl_"  # noqa: S105


def create_user(username: str, password: str | None, role: str = Role.MEMBER) -> User:
    """With no password, the user can act through API tokens alone."""
    user = User(username=User.normalize_username(username), role=role)
    user.set_password(password)
    try:
        user.full_clean()
        with transaction.atomic():
            user.save()
    except ValidationError as error:
        raise RefusalError(error.messages[0], "username") from None
    except IntegrityError:
        raise ConflictError(NAME_TAKEN, "username") from None
    return user


@transaction.atomic
def create_token(username: str, role: str | None = None) -> tuple[User, str]:
    """Creates the user if need be. An existing user's role changes only when one is given."""
    user = User.objects.filter(username__iexact=User.normalize_username(username), imported_name="").first()
    if user is None:
        user = create_user(username, None, role or Role.MEMBER)
    elif role:
        user.role = role
        user.save(update_fields=["role"])
    secret = new_secret(TOKEN_PREFIX)
    user.tokens.create(digest=digest_of(secret), prefix=secret[:10])
    return user, secret


@transaction.atomic
def issue_setup_link() -> str | None:
    """A secret that creates an admin, replacing any earlier one; None once an admin can sign in."""
    SetupLink.objects.all().delete()
    admins = User.objects.filter(role=Role.ADMIN, is_active=True)
    if admins.exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX).exists():
        return None
    secret = new_secret()
    SetupLink.objects.create(digest=digest_of(secret))
    return secret


@transaction.atomic
def create_first_admin(secret: str, username: str, password: str) -> User:
    deleted, _by_model = SetupLink.objects.filter(digest=digest_of(secret)).delete()
    if not deleted:
        raise ForbiddenError(_("This link has been used or replaced."))
    return create_user(username, password, Role.ADMIN)
