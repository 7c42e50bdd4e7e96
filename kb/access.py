"""Who sees and changes the knowledge base's own records, which `issues.access` cannot import."""

from django.db.models import Q, QuerySet
from django.http import Http404
from django.utils.translation import gettext as _

from issues import access
from issues.access import Viewer
from issues.errors import ForbiddenError
from issues.models import Thread, User
from kb.models import (
    Connection,
    FailureGroup,
    KnownIssue,
    KnownIssueRevision,
    Member,
    Occurrence,
    SourceReply,
)


def visible_articles(viewer: Viewer) -> QuerySet[KnownIssue]:
    if access.maintains_site(viewer):
        return KnownIssue.objects.all()
    is_in_view = Q(space=None) | Q(space__in=access.visible_spaces(viewer))
    return KnownIssue.objects.filter(
        (is_in_view & Q(published=True)) | access.in_maintained_space(viewer)
    )


def visible_article(viewer: Viewer, pk: int) -> KnownIssue:
    if article := visible_articles(viewer).filter(pk=pk).first():
        return article
    raise Http404(_("There is no such known issue, or it is a draft."))


def visible_history(viewer: Viewer, article: KnownIssue) -> QuerySet[KnownIssueRevision]:
    """A draft, or a version in another space, may hold what was taken out before publishing."""
    revisions = article.revisions.select_related("author")
    if access.maintains_site(viewer):
        return revisions
    was_published_here = Q(space=article.space_id, content__published=True)
    return revisions.filter(was_published_here | access.in_maintained_space(viewer))


def visible_origin(viewer: Viewer, article: KnownIssue) -> Thread | None:
    return article.thread if article.thread and access.can_see(viewer, article.thread) else None


def visible_runs(viewer: Viewer) -> QuerySet[Occurrence]:
    if access.maintains_site(viewer):
        return Occurrence.objects.all()
    is_seen = Q(private=False)
    if isinstance(viewer, User):
        is_seen |= Q(reporter=viewer)
    if access.maintains_any(viewer):
        is_seen |= access.in_maintained_space(viewer, "thread__space")
    return Occurrence.objects.filter(access.is_visible_to(viewer, "thread"), is_seen)


def visible_members(viewer: Viewer) -> QuerySet[Member]:
    if access.maintains_site(viewer):
        return Member.objects.all()
    return Member.objects.filter(access.is_visible_to(viewer, "thread"))


def visible_failure(viewer: Viewer, pk: int) -> FailureGroup:
    """Return a failure, or the one that it was merged into, if any of its threads may be seen."""
    failure = FailureGroup.objects.select_related("merged_into").filter(pk=pk).first()
    failure = failure and (failure.merged_into or failure)
    if failure and visible_members(viewer).filter(failure=failure).exists():
        return failure
    raise Http404(_("There is no such failure, or its threads are private."))


def can_curate(viewer: Viewer, failure: FailureGroup) -> bool:
    """Whether the viewer may rename, merge or split a failure.

    Spaces share their failures. So a space's maintainer may change only one that is public, and
    in no public space but their own.
    """
    if access.maintains_site(viewer):
        return True
    if not access.maintains_any(viewer):
        return False
    public = Thread.objects.public().filter(member__failure=failure)
    space_ids = set(public.values_list("space", flat=True).distinct())
    return bool(space_ids) and all(access.maintains(viewer, pk) for pk in space_ids)


def require_can_curate(viewer: Viewer, failure: FailureGroup) -> None:
    access.require_any_maintainer(viewer)
    if not can_curate(viewer, failure):
        raise ForbiddenError(
            _("Other spaces may share this failure. Ask a maintainer of the site.")
        )


def waiting_drafts(viewer: access.Viewer) -> QuerySet[SourceReply]:
    """Return the replies to a connected source's issues that the viewer may send."""
    drafts = SourceReply.objects.filter(
        access.maintained_by(viewer).as_filter("thread"),
        state=SourceReply.State.DRAFT,
    )
    sendable = drafts.filter(
        connection__is_active=True, thread__private=False, thread__hidden=False
    )
    return sendable.exclude(connection__replies=Connection.Replies.OFF)
