"""Who sees the knowledge base's own records, which `issues.access` cannot import."""

from django.db.models import Q, QuerySet
from django.http import Http404
from django.utils.translation import gettext as _

from issues.access import Viewer, can_see, is_maintainer, is_visible_to
from issues.models import Thread, User
from kb.models import FailureGroup, KnownIssue, KnownIssueRevision, Member, Occurrence


def visible_articles(viewer: Viewer) -> QuerySet[KnownIssue]:
    return (
        KnownIssue.objects.all()
        if is_maintainer(viewer)
        else KnownIssue.objects.filter(published=True)
    )


def visible_article(viewer: Viewer, pk: int) -> KnownIssue:
    if article := visible_articles(viewer).filter(pk=pk).first():
        return article
    raise Http404(_("There is no such known issue, or it is a draft."))


def visible_history(viewer: Viewer, article: KnownIssue) -> QuerySet[KnownIssueRevision]:
    """A draft may have held what was taken out before publishing."""
    revisions = article.revisions.select_related("author")
    return revisions if is_maintainer(viewer) else revisions.filter(content__published=True)


def visible_origin(viewer: Viewer, article: KnownIssue) -> Thread | None:
    return article.thread if article.thread and can_see(viewer, article.thread) else None


def visible_runs(viewer: Viewer) -> QuerySet[Occurrence]:
    if is_maintainer(viewer):
        return Occurrence.objects.all()
    is_own = Q(reporter=viewer) if isinstance(viewer, User) else Q()
    return Occurrence.objects.filter(is_visible_to(viewer, "thread"), Q(private=False) | is_own)


def visible_members(viewer: Viewer) -> QuerySet[Member]:
    if is_maintainer(viewer):
        return Member.objects.all()
    return Member.objects.filter(is_visible_to(viewer, "thread"))


def visible_failure(viewer: Viewer, pk: int) -> FailureGroup:
    """Return a failure, or the one that it was merged into, if any of its threads may be seen."""
    failure = FailureGroup.objects.select_related("merged_into").filter(pk=pk).first()
    failure = failure and (failure.merged_into or failure)
    if failure and visible_members(viewer).filter(failure=failure).exists():
        return failure
    raise Http404(_("There is no such failure, or its threads are private."))
