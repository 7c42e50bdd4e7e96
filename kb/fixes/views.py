from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST

from issues import access
from issues.actions.fixes import name_fix
from issues.errors import ConflictError
from issues.forms.base import ActionForm
from issues.models import Thread, User
from issues.views.paging import page_of
from kb.fixes.reading import fix_of
from kb.fixes.review import commonest_first, unreviewed
from kb.models.analysis import key_lines_of

_MAX_ID = 2**63 - 1


class FixForm(ActionForm):
    post = forms.IntegerField(required=False, min_value=0, max_value=_MAX_ID)
    no_fix = forms.BooleanField(required=False)
    seen = forms.CharField(required=False, empty_value=None)

    def clean(self) -> None:
        if self.cleaned_data.get("no_fix"):
            self.cleaned_data["post"] = None
        elif self.cleaned_data.get("post") is None:
            raise forms.ValidationError(_("Choose the post that holds the fix."))


class ReviewForm(FixForm):
    thread = forms.IntegerField(min_value=0, max_value=_MAX_ID)


@require_POST
@login_required(redirect_field_name=None)
def decide(request: HttpRequest, thread_id: int) -> HttpResponse:
    user = access.signed_in_user(request)
    thread = access.visible_thread(user, thread_id)
    _name_fix(request, user, thread, FixForm(request.POST).checked())
    return redirect(thread)


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def review_page(request: HttpRequest) -> HttpResponse:
    """Show one thread to review. It then leaves the queue, so the same page shows the next."""
    user = access.signed_in_user(request)
    access.require_any_maintainer(user)
    if request.method == "POST":
        choice = ReviewForm(request.POST).checked()
        _name_fix(request, user, access.visible_thread(user, choice["thread"]), choice)
        return redirect(request.get_full_path())
    viewer = access.within(user, request.GET.get("space"))
    queue = unreviewed(viewer)
    page = page_of(request, commonest_first(queue.with_details(), viewer), 1)
    context = {"page": page, "left": queue.count()}
    for thread in page:
        causes = list(thread.causes.all())
        context |= {
            "thread": thread,
            "cause": causes[0] if causes else None,
            "key_lines": key_lines_of(causes),
            "fix": fix_of(thread),
            "posts": thread.posts.filter(hidden=False).select_related("author"),
        }
    return render(request, "kb/fixes/review.html", context)


def _name_fix(request: HttpRequest, user: User, thread: Thread, choice: dict[str, Any]) -> None:
    try:
        name_fix(user, thread, choice["post"], seen=choice["seen"])
    except ConflictError as conflict:
        messages.error(request, _with_link(thread, conflict.detail))
        return
    done = _("Marked as holding no fix.") if choice["post"] is None else _("The fix is confirmed.")
    messages.success(request, _with_link(thread, done))


def _with_link(thread: Thread, text: str) -> SafeString:
    """Put a link to the thread before a message, since the review queue will have moved on."""
    return format_html('<a href="{}">#{}</a> {}', thread.get_absolute_url(), thread.pk, text)
