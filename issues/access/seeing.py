"""What a person may see."""

import re

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import Http404
from django.utils.translation import gettext as _

from issues.access.doing import can_edit
from issues.access.roles import (
    Viewer,
    in_maintained_space,
    joined_ids,
    limited_to_space,
    maintainers_of,
    maintains,
    maintains_site,
    space_limit,
)
from issues.attachments.logs import LogText
from issues.errors import RefusalError
from issues.models import Attachment, Event, Label, Notification, Post, Space, Thread, User
from issues.models.spaces import GENERAL_ID
from issues.models.threads import OPEN_IN_SPACE, PUBLIC, ThreadQuerySet

_LOG_KEY = re.compile("([pa])([0-9]{1,18})")
_SLUG = re.compile(r"[\w-]{1,50}", re.ASCII)


def visible_to(viewer: Viewer) -> ThreadQuerySet:
    """Return the threads that the viewer may see. Every other check of a thread asks this one."""
    if maintains_site(viewer):
        return Thread.objects.all()
    seen = PUBLIC | (Q(space__in=joined_ids(viewer)) & OPEN_IN_SPACE)
    if isinstance(viewer, User):
        is_own = Q(author=viewer)
        seen |= is_own & (Q(in_private_space=False) | Q(space__in=joined_ids(viewer)))
        seen |= Q(pk__in=viewer.grants.shared_ids) & (Q(hidden=False) | is_own)
        seen |= in_maintained_space(viewer)
    threads = Thread.objects.filter(seen)
    return threads.filter(space=limit) if (limit := space_limit(viewer)) else threads


def viewers_of(thread: Thread) -> QuerySet[User]:
    """Return the accounts that may see a thread. It is the inverse of `visible_to`."""
    if thread.is_public:
        return User.objects.all()
    is_asker = Q(pk=thread.author_id)
    is_member = Q(pk__in=thread.space.memberships.values("user"))
    is_named = Q(pk__in=thread.shared_with.values("pk"))
    seeing = Q(pk__in=maintainers_of(thread.space_id).values("pk"))
    seeing |= is_named & is_asker if thread.hidden else is_named
    if not thread.in_private_space:
        seeing |= is_asker
    else:
        seeing |= is_member if thread.is_open_in_space else is_member & is_asker
    return User.objects.filter(seeing)


def maintained_by(viewer: Viewer) -> ThreadQuerySet:
    return Thread.objects.filter(in_maintained_space(viewer))


def is_visible_to(viewer: Viewer, field: str) -> Exists:
    """Return a filter for rows whose `field` is a thread that the viewer may see."""
    return visible_to(viewer).as_filter(field)


def can_see(viewer: Viewer, thread: Thread) -> bool:
    if thread.is_public and not space_limit(viewer):
        return True
    return visible_to(viewer).filter(pk=thread.pk).exists()


def visible_thread(viewer: Viewer, thread_id: int) -> Thread:
    """Return a thread or raise 404, so that a private thread looks like a missing one."""
    try:
        return visible_to(viewer).with_details().get(pk=thread_id)
    except Thread.DoesNotExist:
        raise Http404(_("There is no such thread, or it is private.")) from None


def visible_master(viewer: Viewer, duplicate: Thread) -> Thread | None:
    master = duplicate.duplicate_of
    return master if master and can_see(viewer, master) else None


def visible_spaces(viewer: Viewer) -> QuerySet[Space]:
    if maintains_site(viewer):
        return Space.objects.all()
    spaces = Space.objects.filter(Q(private=False) | Q(pk__in=joined_ids(viewer)))
    return spaces.filter(pk=limit) if (limit := space_limit(viewer)) else spaces


def visible_space(viewer: Viewer, slug: str) -> Space:
    """Return the space in an address, or raise 404."""
    if _SLUG.fullmatch(slug) and (space := visible_spaces(viewer).filter(slug=slug).first()):
        return space
    raise Http404(_("There is no such space, or it is private."))


def named_space(viewer: Viewer, slug: str | None) -> Space | None:
    """Return the space that a field or a filter names, if it names one."""
    try:
        return visible_space(viewer, slug) if slug else None
    except Http404 as missing:
        raise RefusalError(str(missing), "space") from None


def within(viewer: Viewer, slug: str | None) -> Viewer:
    """Return the viewer, limited to the space that a filter names, if it names one."""
    return limited_to_space(viewer, named_space(viewer, slug))


def space_to_post_in(user: User, slug: str | None) -> Space:
    default = visible_spaces(user).filter(pk=user.limited_to or GENERAL_ID)
    if space := named_space(user, slug) or default.first():
        return space
    raise RefusalError(_("There is no such space, or it is private."), "space")


def visible_labels(viewer: Viewer, space: Space) -> QuerySet[Label]:
    is_in_view = Exists(visible_to(viewer).filter(labels=OuterRef("pk")))
    return space.labels.filter(Q(is_defined=True) | is_in_view)


def visible_posts(viewer: Viewer, thread: Thread) -> QuerySet[Post]:
    """Return a thread's posts, with its internal notes for those who maintain it."""
    return (
        thread.posts_and_notes.all() if maintains(viewer, thread.space_id) else thread.posts.all()
    )


def can_read(viewer: Viewer, post: Post) -> bool:
    """Whether the viewer may read a post of a thread that they can see."""
    if post.internal:
        return maintains(viewer, post.thread.space_id)
    return not post.hidden or can_edit(viewer, post)


def readable_post(viewer: Viewer, post_id: int, thread_id: int | None = None) -> Post:
    posts = Post.with_notes.filter(is_visible_to(viewer, "thread"), pk=post_id)
    post = posts.select_related("thread", "author").first()
    if post and thread_id in (None, post.thread_id) and can_read(viewer, post):
        return post
    raise Http404(_("This thread has no such post."))


def visible_attachment(viewer: Viewer, pk: int) -> Attachment:
    attachment = Attachment.objects.select_related("post__thread").filter(pk=pk).first()
    if attachment and _can_open(viewer, attachment):
        return attachment
    raise Http404(_("There is no such file, or it is private."))


def readable_log(viewer: Viewer, key: str) -> LogText:
    """Return the post or text file that a `LogText.key` names."""
    if parts := _LOG_KEY.fullmatch(key):
        if parts[1] == "p":
            return LogText(readable_post(viewer, int(parts[2])))
        attachment = visible_attachment(viewer, int(parts[2]))
        if attachment.post and attachment.text:
            return LogText(attachment.post, attachment)
    raise Http404(_("There is no such file, or it is private."))


def visible_events(viewer: Viewer, thread: Thread) -> QuerySet[Event]:
    events = thread.events.filter(Q(other=None) | is_visible_to(viewer, "other"))
    events = events.exclude(kind=Event.Kind.REFERENCED, post__hidden=True)
    if not maintains(viewer, thread.space_id):
        events = events.filter(internal=False)
    return events.select_related("actor", "other")


def visible_notifications(user: User) -> QuerySet[Notification]:
    """Return the user's notifications, less those of what they may no longer see."""
    notifications = user.notifications.filter(
        is_visible_to(user, "thread"),
        Q(other=None) | is_visible_to(user, "other"),
        ~Q(post__internal=True) | in_maintained_space(user, "thread__space"),
    )
    return notifications.exclude(post__hidden=True)


def _can_open(viewer: Viewer, attachment: Attachment) -> bool:
    if attachment.post is None:
        return viewer.pk == attachment.uploader_id
    return can_see(viewer, attachment.post.thread) and can_read(viewer, attachment.post)
