from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST

from issues.actions.threads import open_thread
from issues.forms import AskForm
from issues.models import User
from issues.throttling import count_request


@require_http_methods(["GET", "HEAD", "POST"])
def ask(request: HttpRequest) -> HttpResponse:
    """Visitors get the form too: a redirect to the sign-in page would drop their paste."""
    form = AskForm(request.POST if request.method == "POST" else None)
    if form.is_ready() and isinstance(request.user, User):
        with form.showing_refusals():
            count_request(request)
            thread = open_thread(request.user, **form.cleaned_data)
            messages.success(request, _("Your question is posted."), extra_tags="ask")
            return redirect(thread)
    return render(request, "issues/ask.html", {"form": form}, status=form.status)


@require_POST
def masks(request: HttpRequest) -> HttpResponse:
    """The tick boxes under a paste, refreshed as the author types."""
    count_request(request)
    form = AskForm(request.POST)
    form.is_valid()
    return render(request, "issues/_masks.html", {"form": form, "is_live": True})
