from django.contrib.auth.decorators import login_required
from django.core import signing
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods, require_POST

from issues import access
from issues.actions import accounts, notifications, subscriptions
from issues.models import Thread, User
from issues.notifications.mail import SIGNER_SALT
from issues.views.paging import page_of

_PAGE_SIZE = 30
_SWITCH = {"on": True, "off": False}


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
@login_required
def inbox(request: HttpRequest) -> HttpResponse:
    user = access.signed_in_user(request)
    if request.method == "POST":
        notifications.mark_read(user)
        return redirect("inbox")
    found = (
        access.visible_notifications(user)
        .select_related("thread", "actor", "post")
        .defer("post__text")
        .order_by("-pk")
    )
    return render(request, "issues/inbox.html", {"page": page_of(request, found, _PAGE_SIZE)})


@require_POST
@login_required(redirect_field_name=None)
def mark_read(request: HttpRequest, thread_id: int) -> HttpResponse:
    """An open thread page sends this, and gets the header's new count."""
    user = access.signed_in_user(request)
    notifications.mark_read(user, access.visible_thread(user, thread_id).pk)
    return render(request, "issues/_inbox_link.html")


@require_POST
@login_required(redirect_field_name=None)
def subscribe(request: HttpRequest, thread_id: int) -> HttpResponse:
    user = access.signed_in_user(request)
    thread = access.visible_thread(user, thread_id)
    subscriptions.subscribe(
        user,
        thread,
        **{key: _SWITCH.get(request.POST.get(key, "")) for key in ("watching", "affected")},
    )
    return redirect(thread)


@require_http_methods(["GET", "HEAD", "POST"])
@csrf_exempt
def unsubscribe(request: HttpRequest, key: str) -> HttpResponse:
    """Stop e-mail for a thread, or for all, on a POST. Opening the link changes nothing.

    The signed key is the proof, so that a mail program can post here.
    """
    try:
        user_id, thread_id = signing.loads(key, salt=SIGNER_SALT)
    except signing.BadSignature:
        raise Http404 from None
    user = get_object_or_404(User, pk=user_id)
    if "thread" in request.POST:
        subscriptions.subscribe(user, get_object_or_404(Thread, pk=thread_id), watching=False)
    elif request.method == "POST":
        accounts.set_preferences(user, wants_mail=False)
    return render(request, "issues/unsubscribe.html", {"number": thread_id})
