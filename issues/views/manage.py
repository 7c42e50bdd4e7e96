"""Edit a thread's fields, in place or on a page that also has the moderators' tools."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods, require_POST
from django_htmx.http import trigger_client_event

from issues import access
from issues.actions import moderation, triage
from issues.errors import RefusalError
from issues.forms.triage import FIELDS_IN_PLACE, ThreadForm
from issues.models import Status


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def edit_thread(request: HttpRequest, thread_id: int) -> HttpResponse:
    user = access.signed_in_user(request)
    thread = access.visible_thread(user, thread_id)
    access.require_can_manage(user, thread)
    form = ThreadForm(user, thread, request.POST if request.method == "POST" else None)
    if form.is_valid():
        with form.showing_refusals():
            return redirect(triage.update_thread(user, thread, **form.changes()))
    return render(
        request,
        "issues/edit_thread.html",
        {"thread": thread, "form": form},
        status=form.http_status,
    )


@require_http_methods(["GET", "HEAD", "POST"])
@login_required(redirect_field_name=None)
def edit_field(request: HttpRequest, thread_id: int, field: str) -> HttpResponse:
    """The small form that takes a field's place beside the thread."""
    user = access.signed_in_user(request)
    thread = access.visible_thread(user, thread_id)
    access.require_can_manage(user, thread)
    if field not in FIELDS_IN_PLACE:
        raise Http404
    access.require_may_set(user, thread, field, Status.OPEN)
    form = ThreadForm(user, thread, request.POST if request.method == "POST" else None)
    form.auto_id = "edit_%s"  # The reply box has a status too.
    form.keep_only(FIELDS_IN_PLACE[field])
    if form.is_valid():
        with form.showing_refusals():
            triage.update_thread(user, thread, **form.changes())
            return trigger_client_event(HttpResponse(status=204), "field-saved")
    return render(request, "issues/_edit_field.html", {"thread": thread, "form": form})


@require_POST
@login_required(redirect_field_name=None)
def hide_thread(request: HttpRequest, thread_id: int) -> HttpResponse:
    user, hidden, reason = (
        access.signed_in_user(request),
        "restore" not in request.POST,
        request.POST.get("reason", ""),
    )
    return redirect(
        moderation.set_thread_hidden(user, access.visible_thread(user, thread_id), hidden, reason)
    )


@require_POST
@sensitive_post_parameters()
@login_required(redirect_field_name=None)
def purge(request: HttpRequest, thread_id: int) -> HttpResponse:
    user = access.signed_in_user(request)
    thread = access.visible_thread(user, thread_id)
    purged = moderation.purge_secret(user, thread, request.POST.get("secret", ""))
    numbers = ", ".join(f"#{holder.pk}" for holder in purged)
    if purged:
        message = _("Purged from %(threads)s. Have the secret changed too.") % {"threads": numbers}
    else:
        message = _("Purged. No thread held it. Have the secret changed too.")
    messages.success(request, message)
    return redirect(thread)


@require_POST
@login_required(redirect_field_name=None)
def delete(request: HttpRequest, thread_id: int) -> HttpResponse:
    user = access.signed_in_user(request)
    thread = access.visible_thread(user, thread_id)
    access.require_admin(user)
    if "sure" not in request.POST:
        raise RefusalError(_("Tick the box to confirm."))
    moderation.delete_thread(user, thread)
    messages.success(request, _("The thread is deleted."))
    return redirect("threads")
