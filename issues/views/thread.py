from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from issues import access
from issues.actions import threads, triage
from issues.actions.drafts import prepare_draft
from issues.actions.status import awaits_retest
from issues.duplicates import master_of
from issues.forms.posts import ReplyForm
from issues.forms.triage import editable_fields
from issues.models import Event, Thread, User
from issues.throttling import count_request
from issues.views.composer import composer, quotation
from issues.views.conversation import conversation, start_of_gap
from issues.views.once import submit_once
from issues.views.paging import number_in

Panels = Callable[[access.Viewer, Thread], dict[str, Any]]


def thread_page(
    request: HttpRequest, thread: Thread, panels: Panels, reply: str = ""
) -> HttpResponse:
    """Show a thread, or take a reply to it.

    `panels` gives what other apps add to the page. Its `pinned_ids` are posts that it links to.
    """
    initial = {"text": reply or quotation(request)}
    form = composer(request, ReplyForm, thread=thread, initial=initial)
    draft = f"reply-{thread.pk}"
    if form.is_ready() and isinstance(request.user, User):
        with form.showing_refusals():
            url = post_reply(request, form)
            messages.success(request, _("Your reply is posted."), extra_tags=draft)
            return redirect(url)
    added = panels(request.user, thread)
    context = _context(request, thread, added["pinned_ids"]) | added
    context |= {"form": form, "draft": draft}
    return render(request, "issues/thread.html", context, status=form.http_status)


@require_safe
def gap(request: HttpRequest, thread_id: int, post_id: int) -> HttpResponse:
    """Load more of a long thread, from this post up to the one that `until` names."""
    viewer = request.user
    thread = access.visible_thread(viewer, thread_id)
    last_id = number_in(request, "until") or post_id
    context = {
        "thread": thread,
        "timeline": start_of_gap(viewer, thread, _events(viewer, thread), post_id, last_id),
        "can_manage": access.can_manage(viewer, thread),
        "key_lines": {},  # A post that holds a cause is pinned, and so in no gap.
    }
    return render(request, "issues/_timeline.html", context)


@require_POST
@login_required(redirect_field_name=None)
def accept(request: HttpRequest, thread_id: int, post_id: int) -> HttpResponse:
    user = access.signed_in_user(request)
    thread = threads.accept(user, access.visible_thread(user, thread_id), post_id)
    messages.success(request, _whom_it_serves(thread))
    return redirect(thread)


@require_POST
@login_required(redirect_field_name=None)
def reopen(request: HttpRequest, thread_id: int) -> HttpResponse:
    user = access.signed_in_user(request)
    thread = threads.reopen(
        user,
        access.visible_thread(user, thread_id),
        request.POST.get("reason", ""),
        seen_statuses=request.POST.getlist("seen_status"),
        seen_version=request.POST.get("seen_version", ""),
    )
    return redirect(thread)


@require_POST
@login_required(redirect_field_name=None)
def take(request: HttpRequest, thread_id: int) -> HttpResponse:
    user = access.signed_in_user(request)
    thread = access.visible_thread(user, thread_id)
    access.require_maintainer(user, thread.space_id)
    return redirect(triage.update_thread(user, thread, assignee=user.username))


@require_POST
@login_required(redirect_field_name=None)
def confirm_release(request: HttpRequest, thread_id: int) -> HttpResponse:
    user = access.signed_in_user(request)
    thread = access.visible_thread(user, thread_id)
    return redirect(triage.confirm_release(user, thread, request.POST.get("seen_version", "")))


def _whom_it_serves(thread: Thread) -> str:
    if thread.is_public:
        return _("Resolved. The next person with this failure will be shown this answer.")
    if thread.is_open_in_space:
        return _("Resolved. Members of this space who meet this failure will be shown this answer.")
    return _("Resolved. Only those who can see this thread will be shown this answer.")


def post_reply(request: HttpRequest, form: ReplyForm) -> str:
    """Store the reply, and return its URL."""
    count_request(request)
    changes = form.pop_changes()
    internal = form.cleaned_data.pop("internal")
    seen_statuses = request.POST.getlist("seen_status")
    draft = prepare_draft(access.signed_in_user(request), **form.cleaned_data)

    def write() -> str:
        post = triage.reply_and_update(
            draft, form.thread, seen_statuses, internal=internal, **changes
        )
        return post.get_absolute_url()

    return submit_once(request, write)


def _events(viewer: access.Viewer, thread: Thread) -> list[Event]:
    if not thread.events.exclude(kind__in=Event.UNSHOWN).exists():
        return []
    return list(access.visible_events(viewer, thread).exclude(kind__in=Event.UNSHOWN))


def _context(request: HttpRequest, thread: Thread, pinned_ids: list[int]) -> dict[str, Any]:
    viewer = request.user
    events = _events(viewer, thread)
    answer_id = thread.accepted_post_id
    acceptances = [e for e in events if e.kind == Event.Kind.ACCEPTED and e.post_id == answer_id]
    subscription = None
    if isinstance(viewer, User):
        subscription = thread.subscriptions.filter(user=viewer).first()
    master = access.visible_master(viewer, thread)
    return {
        "thread": thread,
        "timeline": conversation(
            viewer, thread, events, [answer_id, *pinned_ids], number_in(request, "post")
        ),
        "acceptance": acceptances[-1] if acceptances else None,
        "subscription": subscription,
        "master": master,
        "is_stranded": _is_stranded(thread),
        "awaits_retest": awaits_retest(thread),
        "can_manage": access.can_manage(viewer, thread),
        "editable": editable_fields(viewer, thread),
    }


def _is_stranded(thread: Thread) -> bool:
    """Whether the thread is a duplicate of one that its asker cannot see."""
    if thread.duplicate_of is None or not thread.author.is_active:
        return False
    return not access.can_see(thread.author, master_of(thread, Thread.objects.all()))
