"""Who sees which of a thread's links. What a reader cannot see never moves the links they can."""

from collections.abc import Iterator
from typing import NamedTuple

from django.db.models import Q, QuerySet

from issues import access
from issues.models import Thread, User
from issues.models.threads import OPEN_IN_SPACE, PUBLIC, ThreadQuerySet
from kb.models import Link
from kb.models.links import Audience
from kb.search.scopes import ALL_PRIVATE_SPACES, scopes_for
from kb.search.scopes import PUBLIC as PUBLIC_SCOPE


class Reach(NamedTuple):
    audience: Audience
    visible: ThreadQuerySet
    added: ThreadQuerySet  # Those of `visible` that it is not shown as part of a wider audience.
    scopes: list[int]


def reaches_of(thread: Thread) -> Iterator[Reach]:
    """Yield what each audience of a thread may be linked to."""
    anyone = access.Anyone(thread.space_id if thread.in_private_space else None)
    shared = access.visible_to(anyone)
    scopes = scopes_for(anyone)
    yield Reach(Audience.READERS, shared, shared, scopes)

    in_space = Q(space=thread.space_id)
    restricted = Thread.objects.exclude(PUBLIC).exclude(in_space & OPEN_IN_SPACE)
    asker = thread.author
    if asker.is_active and not access.maintains_site(asker):
        askers = access.visible_to(asker)
        is_askers = askers.as_filter("pk")
        yield Reach(Audience.ASKER, askers, restricted.filter(is_askers), scopes_for(asker))

    maintained = Thread.objects.filter(PUBLIC | in_space)
    yield Reach(Audience.SPACE_MAINTAINERS, maintained, restricted.filter(in_space), scopes)
    everything = Thread.objects.all()
    every_scope = [PUBLIC_SCOPE, ALL_PRIVATE_SPACES]
    yield Reach(Audience.SITE_MAINTAINERS, everything, restricted.exclude(in_space), every_scope)


def audiences_of(viewer: access.Viewer, thread: Thread) -> Audience:
    audiences = Audience.READERS
    if viewer.pk == thread.author_id:
        audiences |= Audience.ASKER
    if access.maintains(viewer, thread.space_id):
        audiences |= Audience.SPACE_MAINTAINERS
    if access.maintains_site(viewer):
        audiences |= Audience.SITE_MAINTAINERS
    return audiences


def links_for(viewer: access.Viewer, thread: Thread) -> QuerySet[Link]:
    """Return the links that were ranked for the viewer. Their targets are still to be checked."""
    return thread.links.filter(audience__in=list(audiences_of(viewer, thread)))


def audiences_seeing(target: Thread) -> dict[Audience, Q]:
    """Return, for each audience, a filter on the threads in which it may be linked to a target."""
    every_thread = Q(pk__isnull=False)
    if target.is_public:
        return dict.fromkeys(Audience, every_thread)
    in_space = Q(space=target.space_id)
    viewers: QuerySet[User] = access.viewers_of(target)
    return {
        Audience.READERS: in_space if target.is_open_in_space else ~every_thread,
        Audience.ASKER: Q(author__in=viewers.values("pk")),
        Audience.SPACE_MAINTAINERS: in_space,
        Audience.SITE_MAINTAINERS: every_thread,
    }
