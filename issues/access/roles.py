"""What a person is: on the site, and in each space."""

from copy import copy

from django.conf import settings
from django.contrib.auth.models import AnonymousUser
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext as _

from issues.errors import ForbiddenError
from issues.models import Invitation, Membership, Role, Space, SpaceRole, User

Viewer = User | AnonymousUser

MAINTAINING_ROLES = (Role.MAINTAINER, Role.ADMIN)


class Anyone(AnonymousUser):
    """Stands for all the readers of a space, so it sees only what each of them may see."""

    def __init__(self, space_id: int | None = None) -> None:
        self.space_id = space_id
        self.limited_to: int | None = None


def limited_to_space(viewer: Viewer, space: Space | None) -> Viewer:
    """Return the viewer as they would be with a token for that space alone."""
    if space is None:
        return viewer
    limited = copy(viewer) if isinstance(viewer, User | Anyone) else Anyone()
    limited.limited_to = space.pk
    return limited


def signed_in_user(request: HttpRequest) -> User:
    """Return the user, in a view that has already required signing in."""
    if not isinstance(request.user, User):
        raise TypeError("This view must require a signed-in user.")
    return request.user


def space_limit(viewer: Viewer) -> int | None:
    """Return the id of the one space that a token or a filter limits the viewer to, if any."""
    return viewer.limited_to if isinstance(viewer, User | Anyone) else None


def is_admin(viewer: Viewer) -> bool:
    return isinstance(viewer, User) and viewer.role == Role.ADMIN and not viewer.limited_to


def maintains_site(viewer: Viewer) -> bool:
    return isinstance(viewer, User) and viewer.role in MAINTAINING_ROLES and not viewer.limited_to


def maintains(viewer: Viewer, space_id: int | None) -> bool:
    """Whether the viewer maintains a space, or with None the whole site."""
    return maintains_site(viewer) or space_id in _maintained_ids(viewer)


def maintains_any(viewer: Viewer) -> bool:
    return maintains_site(viewer) or bool(_maintained_ids(viewer))


def in_maintained_space(viewer: Viewer, field: str = "space") -> Q:
    """Return a filter for rows whose `field` is a space that the viewer maintains."""
    if maintains_site(viewer):
        return Q(**{f"{field}__isnull": False})
    return Q(**{f"{field}__in": _maintained_ids(viewer)})


def joined_ids(viewer: Viewer) -> list[int]:
    """Return the ids of the spaces that the viewer is a member or a maintainer of."""
    if not isinstance(viewer, User):
        return [viewer.space_id] if isinstance(viewer, Anyone) and viewer.space_id else []
    joined = {*viewer.grants.roles, *_maintained_ids(viewer)}
    return sorted(pk for pk in joined if viewer.limited_to in (None, pk))


def _maintained_ids(viewer: Viewer) -> list[int]:
    if not isinstance(viewer, User):
        return []
    if viewer.limited_to and viewer.role in MAINTAINING_ROLES:
        return [viewer.limited_to]
    own = (pk for pk, role in viewer.grants.roles.items() if role == SpaceRole.MAINTAINER)
    return [pk for pk in own if viewer.limited_to in (None, pk)]


def maintainers_of(*space_ids: int) -> QuerySet[User]:
    """Return the active accounts that maintain the site or any of these spaces."""
    own = Membership.objects.filter(space__in=space_ids, role=SpaceRole.MAINTAINER).values("user")
    maintaining = Q(role__in=MAINTAINING_ROLES) | Q(pk__in=own)
    return User.objects.filter(maintaining, is_active=True).order_by("username")


def require_maintainer(viewer: Viewer, space_id: int | None) -> None:
    if not maintains(viewer, space_id):
        raise ForbiddenError(_("Only a maintainer can do this."))


def require_any_maintainer(viewer: Viewer) -> None:
    if not maintains_any(viewer):
        raise ForbiddenError(_("Only a maintainer can do this."))


def require_admin(viewer: Viewer) -> None:
    if not is_admin(viewer):
        raise ForbiddenError(_("Only an admin can do this."))


def managed_people(viewer: Viewer) -> QuerySet[User]:
    require_admin(viewer)
    return User.objects.local()


def can_read_site(viewer: Viewer) -> bool:
    return viewer.is_authenticated or not settings.PRIVATE_SITE


def is_invited(secret: str | None) -> bool:
    return bool(secret and Invitation.objects.valid(secret).exists())


def can_sign_up(invitation_secret: str | None = None) -> bool:
    return bool(settings.OPEN_SIGNUP) or is_invited(invitation_secret)


def analysis_limit(viewer: Viewer) -> int:
    """The most bytes the viewer may have analysed at once."""
    return int(
        settings.MAX_ANALYSIS_BYTES
        if viewer.is_authenticated
        else settings.MAX_ANONYMOUS_ANALYSIS_BYTES
    )
