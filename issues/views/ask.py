from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from issues import access
from issues.actions.drafts import prepare_draft
from issues.actions.threads import open_thread
from issues.forms.posts import AskForm
from issues.models import User
from issues.throttling import count_request
from issues.views.composer import composer
from issues.views.once import submit_once


@require_http_methods(["GET", "HEAD", "POST"])
def ask(request: HttpRequest) -> HttpResponse:
    """Visitors get the form too: a redirect to the sign-in page would drop their paste."""
    space = access.named_space(request.user, request.GET.get("space"))
    space = space or access.visible_spaces(request.user).first()
    initial = {"space": space.slug, "text": space.template} if space else {}
    form = composer(request, AskForm, initial=initial)
    if form.is_ready() and isinstance(request.user, User):
        with form.showing_refusals():
            count_request(request)
            place = {name: form.cleaned_data.pop(name) for name in ("private", "space")}
            draft = prepare_draft(request.user, **form.cleaned_data)
            url = submit_once(request, lambda: open_thread(draft, **place).get_absolute_url())
            messages.success(request, _("Your question is posted."), extra_tags="ask")
            return redirect(url)
    # The home page sends a paste alone, which joins any question that was begun before.
    context = {"form": form, "adds_text": form.is_bound and "title" not in request.POST}
    return render(request, "issues/ask.html", context, status=form.http_status)
