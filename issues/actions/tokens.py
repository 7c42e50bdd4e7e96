from datetime import timedelta

from django.utils import timezone
from django.utils.translation import gettext as _

from issues import access, limits
from issues.accounts.secrets import digest_of, new_secret
from issues.errors import RefusalError
from issues.models import Token, User
from issues.models.people import NAME_LENGTH

_PREFIX = "djl_"
_MAX_DAYS = 3_650


def issue_token(
    user: User, name: str = "", *, days: int | None = None, read_only: bool = False, space: str = ""
) -> tuple[Token, str]:
    """The token with its secret, which is not stored."""
    if days is not None and not 1 <= days <= _MAX_DAYS:
        raise RefusalError(_("Give a number from 1 to %(limit)d.") % {"limit": _MAX_DAYS}, "days")
    secret = new_secret(_PREFIX)
    token = user.tokens.create(
        name=limits.clean_line(name, "name", NAME_LENGTH),
        digest=digest_of(secret),
        prefix=secret[:10],
        read_only=read_only,
        space=access.named_space(user, space),
        expires_at=timezone.now() + timedelta(days=days) if days else None,
    )
    return token, secret


def revoke_token(token: Token) -> None:
    token.delete()
