from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from issues import access
from issues.actions.notices import mark_read

_PAGE_SIZE = 30


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def inbox(request: HttpRequest) -> HttpResponse:
    user = access.signed_in_user(request)
    if request.method == "POST":
        mark_read(user)
        return redirect("inbox")
    notices = access.visible_notices(user).select_related("thread", "fix").order_by("-pk")
    return render(
        request, "issues/inbox.html", {"page": Paginator(notices, _PAGE_SIZE).get_page(request.GET.get("page"))}
    )
