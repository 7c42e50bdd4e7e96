from collections.abc import Iterable
from heapq import merge
from operator import attrgetter

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from issues import access
from issues.actions import threads
from issues.forms import PostForm
from issues.models import Event, Post, User
from issues.throttling import count_request


@require_http_methods(["GET", "HEAD", "POST"])
def thread_page(request: HttpRequest, thread_id: int) -> HttpResponse:
    thread = access.visible_thread(request.user, thread_id)
    form = PostForm(request.POST if request.method == "POST" else None)
    draft = f"reply-{thread.pk}"
    if form.is_ready() and isinstance(request.user, User):
        with form.showing_refusals():
            count_request(request)
            post = threads.reply(request.user, thread, **form.cleaned_data)
            messages.success(request, _("Your reply is posted."), extra_tags=draft)
            return redirect(post)
    posts = list(thread.posts.select_related("author"))
    decisions = list(thread.events.filter(kind__in=[*Event.DECISIONS, Event.Kind.CORRECTED]).select_related("actor"))
    context = {
        "thread": thread,
        "timeline": _timeline(posts, decisions),
        "answer": next((post for post in posts if post.pk == thread.accepted_post_id), None),
        "master": access.visible_master(request.user, thread),
        "can_decide": access.can_decide(request.user, thread),
        "form": form,
        "draft": draft,
    }
    return render(request, "issues/thread.html", context, status=form.status)


@require_safe
def raw_post(request: HttpRequest, thread_id: int, post_id: int) -> HttpResponse:
    post = get_object_or_404(access.visible_thread(request.user, thread_id).posts, pk=post_id)
    return HttpResponse(post.text, content_type="text/plain; charset=utf-8")


@require_POST
@login_required(redirect_field_name=None)
def accept(request: HttpRequest, thread_id: int, post_id: int) -> HttpResponse:
    user = access.signed_in_user(request)
    thread = threads.accept(user, access.visible_thread(user, thread_id), post_id)
    messages.success(request, _("Resolved. The next person with this failure will be shown this answer."))
    return redirect(thread)


@require_POST
@login_required(redirect_field_name=None)
def reopen(request: HttpRequest, thread_id: int) -> HttpResponse:
    user = access.signed_in_user(request)
    return redirect(threads.reopen(user, access.visible_thread(user, thread_id), request.POST.get("reason", "")))


def _timeline(posts: list[Post], events: list[Event]) -> list[Post | Event]:
    """Posts keep their own order even where an import gave them odd times."""
    question, *replies = posts
    later: Iterable[Post | Event] = merge(replies, events, key=attrgetter("created_at"))
    return [question, *later]
