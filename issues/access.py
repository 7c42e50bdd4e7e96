"""The one place that says who sees and does what."""

from django.conf import settings
from django.contrib.auth.models import AnonymousUser
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import Http404, HttpRequest
from django.utils.translation import gettext as _

from issues.errors import ForbiddenError
from issues.models import Notice, Role, Thread, User
from issues.models.threads import ThreadQuerySet

Viewer = User | AnonymousUser


def signed_in_user(request: HttpRequest) -> User:
    """For views that have already required signing in."""
    if not isinstance(request.user, User):
        raise TypeError("This view must require a signed-in user.")
    return request.user


def is_maintainer(viewer: Viewer) -> bool:
    return isinstance(viewer, User) and viewer.role in (Role.MAINTAINER, Role.ADMIN)


def is_admin(viewer: Viewer) -> bool:
    return isinstance(viewer, User) and viewer.role == Role.ADMIN


def visible_threads(viewer: Viewer) -> ThreadQuerySet:
    if is_maintainer(viewer):
        return Thread.objects.all()
    if isinstance(viewer, User):
        return Thread.objects.filter(Q(private=False) | Q(author=viewer))
    return Thread.objects.filter(private=False)


def visible_thread(viewer: Viewer, thread_id: int) -> Thread:
    """A hidden thread and a missing one give the same answer."""
    try:
        return visible_threads(viewer).with_details().get(pk=thread_id)
    except Thread.DoesNotExist:
        raise Http404(_("There is no such thread, or it is private.")) from None


def can_see(viewer: Viewer, thread: Thread) -> bool:
    return not thread.private or can_decide(viewer, thread)


def visible_master(viewer: Viewer, duplicate: Thread) -> Thread | None:
    master = duplicate.duplicate_of
    return master if master and can_see(viewer, master) else None


def visible_notices(user: User) -> QuerySet[Notice]:
    """A thread may have been hidden since its notice was sent."""
    threads = visible_threads(user)
    return user.notices.filter(
        Exists(threads.filter(pk=OuterRef("thread"))), Exists(threads.filter(pk=OuterRef("fix")))
    )


def require_maintainer(viewer: Viewer) -> None:
    if not is_maintainer(viewer):
        raise ForbiddenError(_("Only a maintainer can do this."))


def can_decide(viewer: Viewer, thread: Thread) -> bool:
    """Whether the viewer may accept an answer, reopen the thread or retry or correct its analysis."""
    return is_maintainer(viewer) or viewer.pk == thread.author_id


def require_say(actor: User, thread: Thread) -> None:
    if not can_decide(actor, thread):
        raise ForbiddenError(_("Only the asker or a maintainer can do this."))


def can_sign_up() -> bool:
    return bool(settings.OPEN_SIGNUP)


def analysis_limit(viewer: Viewer) -> int:
    """The most bytes the viewer may have analysed at once."""
    return int(settings.MAX_ANALYSIS_BYTES if viewer.is_authenticated else settings.MAX_ANONYMOUS_ANALYSIS_BYTES)
