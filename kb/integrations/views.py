from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import get_language
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods

from issues import access
from issues.models import Thread, User
from kb.access import waiting_drafts
from kb.integrations import connecting, replying
from kb.integrations.forms import ConnectForm, DecisionForm, SettingsForm
from kb.integrations.wording import Comment, suggestion_for
from kb.models import Connection, SourceReply

_LOG_ROWS = 50


@require_http_methods(["GET", "HEAD", "POST"])
@sensitive_post_parameters()
@login_required
def connection_list(request: HttpRequest) -> HttpResponse:
    admin = access.signed_in_user(request)
    access.require_admin(admin)
    data = request.POST if request.method == "POST" else None
    form = ConnectForm(data, initial={"language": get_language()})
    form.set_choices("space", list(access.visible_spaces(admin).values_list("slug", "name")))
    if form.is_valid():
        with form.showing_refusals():
            site_url = request.build_absolute_uri("/").rstrip("/")
            return redirect(connecting.connect(admin, site_url=site_url, **form.cleaned_data))
    connections = Connection.objects.select_related("space").order_by("pk")
    context = {"form": form, "connections": connections}
    return render(request, "kb/connections/list.html", context, status=form.http_status)


@require_http_methods(["GET", "HEAD", "POST"])
@sensitive_post_parameters()
@login_required
def connection_page(request: HttpRequest, pk: int) -> HttpResponse:
    admin = access.signed_in_user(request)
    access.require_admin(admin)
    connection = get_object_or_404(Connection, pk=pk)
    if "remove" in request.POST:
        connecting.disconnect(admin, connection)
        return redirect("connections")
    if "active" in request.POST:
        connecting.set_active(admin, connection, request.POST["active"] == "on")
        return redirect(connection)
    form = SettingsForm(
        request.POST if request.method == "POST" else None, initial=vars(connection)
    )
    if form.is_valid():
        with form.showing_refusals():
            connecting.change(admin, connection, **form.cleaned_data)
            return redirect(connection)
    replies = connection.source_replies.select_related("thread").order_by("-created_at")
    context = {
        "connection": connection,
        "form": form,
        "thread_count": Thread.objects.filter(source=connection.source).count(),
        "replies": replies[:_LOG_ROWS],
    }
    return render(request, "kb/connections/connection.html", context, status=form.http_status)


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def drafts(request: HttpRequest) -> HttpResponse:
    """Show one draft at a time, to be sent or dismissed with a key."""
    user = access.signed_in_user(request)
    access.require_any_maintainer(user)
    if request.method == "POST":
        said = DecisionForm(request.POST).checked()
        draft = get_object_or_404(SourceReply, thread=access.visible_thread(user, said["thread"]))
        replying.decide(user, draft, is_approved=said["send"], seen_digest=said["seen"])
        messages.success(request, _("The reply is on its way.") if said["send"] else _("Dismissed"))
        return redirect("source-replies")
    reply, comment = _next_draft(user)
    context = {
        "reply": reply,
        "comment": comment,
        "shown_text": comment and comment.text.partition("\n")[2],
        "count": waiting_drafts(user).count(),
    }
    return render(request, "kb/connections/drafts.html", context)


def _next_draft(user: User) -> tuple[SourceReply, Comment] | tuple[None, None]:
    for reply in waiting_drafts(user).select_related("thread", "connection").order_by("pk"):
        if comment := suggestion_for(reply.connection, reply.thread, relink=False):
            return reply, comment
    return None, None
