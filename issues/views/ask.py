from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from issues.actions.threads import open_thread
from issues.forms import AskForm
from issues.models import User
from issues.throttling import count_request
from issues.views.composer import composer


@require_http_methods(["GET", "HEAD", "POST"])
def ask(request: HttpRequest) -> HttpResponse:
    """Visitors get the form too: a redirect to the sign-in page would drop their paste."""
    form = composer(request, AskForm)
    if form.is_ready() and isinstance(request.user, User):
        with form.showing_refusals():
            count_request(request)
            thread = open_thread(request.user, **form.cleaned_data)
            messages.success(request, _("Your question is posted."), extra_tags="ask")
            return redirect(thread)
    return render(request, "issues/ask.html", {"form": form}, status=form.http_status)
