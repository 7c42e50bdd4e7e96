"""The pane beside the triage queue, from which a thread is answered."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods
from django_htmx.http import HttpResponseClientRefresh

from issues import access
from issues.actions import triage
from issues.actions.fixes import name_fix
from issues.errors import RefusalError
from issues.forms.posts import ReplyForm
from issues.models import Thread, User
from issues.views.composer import composer
from issues.views.thread import post_reply
from kb.failures.standing import standing_of
from kb.fixes.views import FixForm
from kb.links.forms import CaseForm
from kb.links.panel import panel_for
from kb.links.replying import reply_with_article, reply_with_case
from kb.models.analysis import key_lines_of


@require_http_methods(["GET", "HEAD", "POST"])
@login_required(redirect_field_name=None)
def preview(request: HttpRequest, thread_id: int) -> HttpResponse:
    user = access.signed_in_user(request)
    thread = access.visible_thread(user, thread_id)
    access.require_maintainer(user, thread.space_id)
    form = composer(request, ReplyForm, thread=thread, auto_id="reply_%s")
    if form.is_ready():
        with form.showing_refusals():
            messages.success(
                request, _act(request, user, form), extra_tags=_sent_draft(request, thread)
            )
            return HttpResponseClientRefresh()
    panel = panel_for(user, thread)
    posts = thread.posts.filter(hidden=False).select_related("author")
    context = {
        "thread": thread,
        "panel": panel,
        "standing": panel.member and standing_of(thread, panel.member.failure, user),
        "key_lines": key_lines_of(panel.causes),
        "posts": list(dict.fromkeys([posts.first(), posts.last()])),
        "form": form,
    }
    return render(request, "kb/_triage_preview.html", context)


def _act(request: HttpRequest, user: User, form: ReplyForm) -> str:
    """Do what the pressed button says, and return a message."""
    thread = form.thread
    pressed = CaseForm(request.POST).checked()
    if "post" in request.POST:
        choice = FixForm(request.POST).checked()
        name_fix(user, thread, choice["post"], seen=choice["seen"])
        return _("#%(number)d is resolved.") % {"number": thread.pk}
    if pressed["duplicate_of"]:
        _close_as_duplicate(request, user, thread, pressed["duplicate_of"])
        return _("#%(number)d is closed as a duplicate.") % {"number": thread.pk}
    parts = [form.cleaned_data["text"]]
    if pressed["case"]:
        parts.append(reply_with_case(user, thread, pressed["case"]))
    if pressed["known_issue"]:
        parts.append(reply_with_article(user, thread, pressed["known_issue"]))
    form.cleaned_data["text"] = "\n\n".join(part for part in parts if part.strip())
    is_note = form.cleaned_data["internal"]
    post_reply(request, form)
    if is_note:
        return _("Your note on #%(number)d is saved.") % {"number": thread.pk}
    return _("Your reply to #%(number)d is posted.") % {"number": thread.pk}


def _close_as_duplicate(request: HttpRequest, user: User, thread: Thread, master_id: int) -> None:
    master = access.visible_to(user).filter(pk=master_id).first()
    if master and not master.is_seen_with(thread):
        raise RefusalError(_("That case is private, and this thread's readers may not see it."))
    seen_statuses = request.POST.getlist("seen_status")
    triage.update_thread(user, thread, duplicate_of=master_id, seen_statuses=seen_statuses)


def _sent_draft(request: HttpRequest, thread: Thread) -> str:
    """Name the draft that the browser may now forget. Words that were not posted are kept."""
    is_reply = not request.POST.keys() & {"post", "duplicate_of"}
    return f"reply-{thread.pk}" if is_reply else ""
