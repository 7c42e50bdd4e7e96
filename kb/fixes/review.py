"""The queue of resolved threads whose fix no person has named or ruled out."""

from django.db.models import Count, Exists, OuterRef, Q, Subquery, Value
from django.db.models.functions import Coalesce

from issues import access
from issues.models import FixBasis, Post, Status
from issues.models.threads import ThreadQuerySet
from kb.analysis.results import CONFIDENT
from kb.models import Cause


def unreviewed(viewer: access.Viewer) -> ThreadQuerySet:
    unsettled = access.maintained_by(viewer).filter(
        status=Status.RESOLVED, accepted_post=None, answered_in_question=False
    )
    replies = Post.objects.filter(
        thread=OuterRef("pk"), number__gt=0, hidden=False, ruled_out=False
    )
    return unsettled.filter(
        Q(fix_basis__in=[FixBasis.LIKELY, FixBasis.CONFIRMED]) | Exists(replies)
    )


def commonest_first(threads: ThreadQuerySet, viewer: access.Viewer) -> ThreadQuerySet:
    """Order threads by `alike`, the number that ask about their failure, keeping those together."""
    sure = Cause.objects.leading().specific().filter(confidence__gt=CONFIDENT)
    own_key = Subquery(sure.filter(thread=OuterRef("pk")).values("signature")[:1])
    same = Cause.objects.specific().filter(
        access.is_visible_to(viewer, "thread"), signature=OuterRef("key"), is_asked_about=True
    )
    count = same.order_by().values("signature").annotate(count=Count("pk")).values("count")
    keyed = threads.annotate(key=Coalesce(own_key, Value("")))
    counted = keyed.annotate(alike=Coalesce(Subquery(count), 1))
    return counted.order_by("-alike", "-key", "-created_at", "-pk")
