"""A thread's page: the tracker's conversation, with what the knowledge base knows of it."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_http_methods

from issues import access
from issues.models import Attachment, Post, Status, Thread
from issues.views import thread as tracker
from issues.views.paging import number_in
from kb.access import visible_runs
from kb.analysis.results import CONFIDENT
from kb.failures.standing import standing_of
from kb.fixes.reading import Fix
from kb.links.freshness import State, state_of
from kb.links.news import stamp_of
from kb.links.panel import Panel, panel_for
from kb.links.replying import reply_with_case
from kb.models.analysis import key_lines_of


@require_http_methods(["GET", "HEAD", "POST"])
def thread_page(request: HttpRequest, thread_id: int) -> HttpResponse:
    thread = access.visible_thread(request.user, thread_id)
    case_id = number_in(request, "case")
    reply = reply_with_case(request.user, thread, case_id) if case_id else ""
    return tracker.thread_page(request, thread, _panels, reply)


def _panels(viewer: access.Viewer, thread: Thread) -> dict[str, Any]:
    # The stamp is read first, so that what happens while the page is built counts as news.
    state = state_of(thread, viewer)
    stamp = stamp_of(viewer, thread, state)
    panel = panel_for(viewer, thread, state)
    runs = visible_runs(viewer).filter(thread=thread).order_by("-pk")
    last_run = runs.first()
    return {
        "panel": panel,
        "stamp": stamp,
        "pinned_ids": _linked_post_ids(panel),
        "standing": panel.member and standing_of(thread, panel.member.failure, viewer),
        "key_lines": key_lines_of(panel.causes),
        "offer_after": _offer_after(viewer, thread, panel.fix),
        "needs_text": _is_only_a_picture(thread, panel),
        "last_run": last_run,
        "run_count": runs.count() if last_run else 0,
        "can_curate": access.maintains(viewer, thread.space_id)
        and thread.status == Status.RESOLVED,
    }


def _is_only_a_picture(thread: Thread, panel: Panel) -> bool:
    """Whether all that might tell the cause is a picture whose text nobody has."""
    has_cause = any(cause.confidence > CONFIDENT for cause in panel.causes)
    if has_cause or panel.state != State.DONE or not thread.is_unsolved:
        return False
    pictures = Attachment.objects.filter(kind=Attachment.Kind.IMAGE, text="")
    return pictures.filter(post__thread=thread, post__number=0).exists()


def _linked_post_ids(panel: Panel) -> list[int]:
    posts = [panel.fix.post, panel.fix.confirmation] if panel.fix else []
    return [post.pk for post in posts if post] + [cause.post_id for cause in panel.causes]


def _offer_after(viewer: access.Viewer, thread: Thread, fix: Fix | None) -> Post | None:
    """Return the post in which the viewer, as the asker, wrote that an unaccepted fix worked."""
    if fix is None or fix.confirmation is None:
        return None
    is_own_word = viewer.pk == thread.author_id == fix.confirmation.author_id
    return fix.confirmation if is_own_word else None
