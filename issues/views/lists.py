from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from issues import access
from issues.api.fields import describe_errors
from issues.errors import RefusalError
from issues.filters import ThreadFilter
from issues.models import Status
from issues.models.threads import UNSOLVED

_PAGE_SIZE = 30


@require_safe
def thread_list(request: HttpRequest) -> HttpResponse:
    threads = access.visible_threads(request.user).with_details().order_by("-updated_at", "-pk")
    filtered = ThreadFilter(request.GET, threads)
    if not filtered.is_valid():
        raise RefusalError(describe_errors({name: list(errors) for name, errors in filtered.errors.items()}))
    context = {
        "page": Paginator(filtered.qs, _PAGE_SIZE).get_page(request.GET.get("page")),
        "statuses": request.GET.getlist("status"),
        "unsolved": list(UNSOLVED),
        "resolved": [Status.RESOLVED],
    }
    return render(request, "issues/list.html", context)
