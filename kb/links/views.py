from typing import cast

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from issues import access
from issues.actions.threads import retry_work
from issues.errors import RefusalError
from issues.throttling import count_poll
from issues.views.paging import number_in
from kb.analysis.results import ENVIRONMENT_KEYS
from kb.links.corrections import Place, correct
from kb.links.feedback import give_feedback
from kb.links.forms import CorrectionForm, FeedbackForm, MarkForm
from kb.links.freshness import State, state_of
from kb.links.news import Stamp, stamp_of


@require_safe
def wait(request: HttpRequest, thread_id: int) -> HttpResponse:
    """Answer an open page's poll: with nothing while it is up to date, and else with the page."""
    count_poll(request)
    thread = access.visible_thread(request.user, thread_id)
    state = state_of(thread, request.user)
    has_news = state != State.PENDING
    if seen := request.GET.get("seen"):
        has_news = stamp_of(request.user, thread, state).is_news_after(Stamp.parse(seen))
    if not has_news:
        return HttpResponse(status=204)
    last_post = number_in(request, "post")
    return redirect(
        reverse("thread", args=[thread.pk], query={"post": last_post} if last_post else None)
    )


@require_POST
@login_required(redirect_field_name=None)
def retry(request: HttpRequest, thread_id: int) -> HttpResponse:
    user = access.signed_in_user(request)
    thread = access.visible_thread(user, thread_id)
    retry_work(user, thread)
    return redirect(thread)


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def correct_page(request: HttpRequest, thread_id: int) -> HttpResponse:
    user = access.signed_in_user(request)
    thread = access.visible_thread(user, thread_id)
    access.require_can_manage(user, thread)
    if "reset" in request.POST:
        correct(
            user, thread, cause=None, category=None, environment=dict.fromkeys(ENVIRONMENT_KEYS)
        )
        return redirect(thread)
    form = CorrectionForm(thread, request.POST if request.method == "POST" else None)
    if form.is_valid():
        with form.showing_refusals():
            correct(user, thread, **form.changes())
            return redirect(thread)
    return render(
        request, "kb/correct.html", {"thread": thread, "form": form}, status=form.http_status
    )


@require_POST
@login_required(redirect_field_name=None)
def mark(request: HttpRequest, thread_id: int) -> HttpResponse:
    user = access.signed_in_user(request)
    thread = access.visible_thread(user, thread_id)
    form = MarkForm(request.POST)
    if not form.is_valid():
        raise RefusalError(_("Choose a line first."))
    correct(user, thread, cause=cast(Place, form.cleaned_data))
    return redirect(thread)


@require_POST
@login_required(redirect_field_name=None)
def feedback(request: HttpRequest, thread_id: int) -> HttpResponse:
    user = access.signed_in_user(request)
    thread = access.visible_thread(user, thread_id)
    said = FeedbackForm(request.POST).checked()
    give_feedback(user, thread, said["target"], said["kind"] or None)
    return redirect(f"{thread.get_absolute_url()}#links")
