"""Rank other threads against a stored one."""

from collections.abc import Sequence

from django.db.models import Q

from issues import access
from issues.models import Thread, User
from issues.models.threads import OPEN_IN_SPACE, PUBLIC
from kb.links.audiences import Reach, audiences_of, links_for
from kb.links.matches import MAX_CLOSEST_SHOWN, environment_of
from kb.matching.ordering import Result
from kb.matching.profile import Report
from kb.matching.verdicts import Verdict
from kb.meaning.nearness import stored_vector
from kb.models import AttachmentAnalysis, Cause
from kb.models.links import Audience
from kb.search.index import SiteCorpus
from kb.search.scopes import scopes_for
from kb.search.similar import find_similar, resolved

_MAX_STORED = 10  # More than are shown, for when a target is reopened or dismissed.


def report_of(thread: Thread) -> Report:
    """Return a thread as it is matched, from what its analysis stored."""
    question = thread.posts.get(number=0)
    files = AttachmentAnalysis.objects.filter(attachment__post=question).order_by("pk")
    text = "\n".join([question.text, *files.values_list("extract", flat=True)])
    causes = list(thread.causes.defer("context"))
    return Report(thread.title, text, causes, thread.created_at, environment_of(thread))


def best_in(report: Report, own: Thread, reach: Reach) -> list[Result]:
    others = resolved(Thread.objects.exclude(pk=own.pk))
    # The site's maintainers see everything, so no hidden thread can crowd out one of theirs.
    is_thorough = reach.audience != Audience.SITE_MAINTAINERS
    corpus = SiteCorpus(others & reach.added, reach.scopes, is_thorough)
    if not corpus.threads.exists():
        return []
    found = find_similar(report, corpus, others & reach.visible, own=own, vector=stored_vector(own))
    strong = [result for result in found if result.verdict != Verdict.WEAK]
    weak = [result for result in found if result.verdict == Verdict.WEAK]
    return strong[:_MAX_STORED] + weak[:MAX_CLOSEST_SHOWN]


def results_for(viewer: access.Viewer, thread: Thread, causes: Sequence[Cause]) -> list[Result]:
    """Return a thread's stored links for a viewer, and any that this viewer alone can have."""
    stored = [link.result for link in links_for(viewer, thread)]
    audiences = audiences_of(viewer, thread)
    is_covered = audiences & (Audience.ASKER | Audience.SITE_MAINTAINERS)
    if is_covered or not causes or not isinstance(viewer, User):
        return stored
    # They may have met the same failure in a private thread or space. That is ranked on the spot.
    in_space = Q(space=thread.space_id)
    ranked = in_space if Audience.SPACE_MAINTAINERS in audiences else in_space & OPEN_IN_SPACE
    visible = access.visible_to(viewer)
    same_failure = Cause.objects.same_failure_as(causes).values("thread")
    own = resolved(visible.exclude(PUBLIC).exclude(ranked).filter(pk__in=same_failure))
    if not own.exclude(pk=thread.pk).exists():
        return stored
    reach = Reach(Audience.READERS, visible, own, scopes_for(viewer))
    return stored + best_in(report_of(thread), thread, reach)
