"""The list of threads. `kb` routes it, and adds the filters that rest on the analysis."""

from collections.abc import Mapping
from typing import Any

from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render

from issues import access
from issues.filters import ORDERS, SortedThreadFilter, filtered
from issues.models import Priority, Status
from issues.models.threads import UNSOLVED, ThreadQuerySet
from issues.views.paging import page_of

_PAGE_SIZE = 30


def filtered_threads(
    request: HttpRequest, filter_class: type[SortedThreadFilter], query: QueryDict
) -> ThreadQuerySet:
    threads = access.visible_to(request.user).with_details().order_by(*ORDERS["updated"].fields)
    found: ThreadQuerySet = filtered(filter_class(query, threads, request=request))
    return found


def thread_list(
    request: HttpRequest, threads: ThreadQuerySet, more: Mapping[str, Any]
) -> HttpResponse:
    context = {
        "page": page_of(request, threads, _PAGE_SIZE),
        "statuses": request.GET.getlist("status"),
        "unsolved": list(UNSOLVED),
        "resolved": [Status.RESOLVED],
        "priorities": Priority.choices,
        "orders": [(name, order.label) for name, order in ORDERS.items()],
    }
    return render(request, "issues/list.html", {**context, **more})
