"""What a person may do to a thread or a post that they can see."""

from typing import Any

from django.utils.translation import gettext as _

from issues.access.roles import Viewer, maintains
from issues.errors import ForbiddenError
from issues.models import Post, Status, Thread, User

_ASKERS_STATUSES = (Status.OPEN, Status.RESOLVED, Status.CLOSED)


def can_manage(viewer: Viewer, thread: Thread) -> bool:
    """Whether the viewer may settle, reopen or edit the thread, or correct its analysis."""
    return viewer.pk == thread.author_id or maintains(viewer, thread.space_id)


def is_affected(viewer: Viewer, thread: Thread) -> bool:
    """Whether the viewer asked the thread, or has said "I have this too"."""
    if not isinstance(viewer, User):
        return False
    if viewer.pk == thread.author_id:
        return True
    return thread.subscriptions.filter(user=viewer, is_affected=True).exists()


def can_edit(viewer: Viewer, post: Post) -> bool:
    return viewer.pk == post.author_id or maintains(viewer, post.thread.space_id)


def may_set(actor: User, thread: Thread, field: str, value: Any = None) -> bool:
    """Whether someone who can manage the thread may give a field this value."""
    if field == "private" and not value:
        # Publishing is for the person whose logs they are, if that person is here.
        return actor.pk == thread.author_id or bool(thread.author.imported_name)
    if maintains(actor, thread.space_id):
        return True
    if field == "status":
        return value in _ASKERS_STATUSES
    if field == "shared_with":
        # What colleagues wrote in a private space is not for the asker to show to others.
        return not thread.in_private_space
    # A move hands the internal notes to another space's maintainers.
    return field not in ("space", "assignee", "priority", "fixed_in")


def require_may_set(actor: User, thread: Thread, field: str, value: Any) -> None:
    if may_set(actor, thread, field, value):
        return
    if field == "private":
        raise ForbiddenError(_("Only the asker can make a thread public."), field)
    raise ForbiddenError(_("Only a maintainer can do this."), field)


def require_can_manage(actor: User, thread: Thread) -> None:
    if not can_manage(actor, thread):
        raise ForbiddenError(_("Only the asker or a maintainer can do this."))


def require_authorship(actor: User, post: Post) -> None:
    if not can_edit(actor, post):
        raise ForbiddenError(_("Only the post's author or a maintainer can do this."))
