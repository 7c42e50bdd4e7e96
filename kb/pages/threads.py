"""One screen for the list of threads and for search: words are one more way to narrow it."""

from collections.abc import Sequence
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from issues import access, limits
from issues.errors import RefusalError
from issues.filters import ORDERS
from issues.models import Priority, Space
from issues.models.threads import UNSOLVED, ThreadQuerySet
from issues.throttling import count_request
from issues.views.lists import filtered_threads
from issues.views.paging import number_in, page_of
from kb.access import visible_articles
from kb.failures.filters import SortedAnalysedThreadFilter
from kb.known_issues.articles import holding_words
from kb.lookup import lookup
from kb.models import Cause
from kb.pages.facets import counts_of, filters_in_force
from kb.pages.tally import MAX_COUNTED
from kb.search.query import FILTERS, MAX_QUERY_LENGTH, Query
from kb.search.words import LAST_PAGE, Hit, search

_PAGE_SIZE = 30
_MAX_ARTICLES = 3
_TYPED_FILTERS = ("author", "assignee", "version", "priority", "sort", "q", "page")


@require_safe
def thread_list(request: HttpRequest) -> HttpResponse:
    typed = request.GET.get("q", "")
    if typed.strip():
        count_request(request)
    spaces = list(access.visible_spaces(request.user))
    context: dict[str, Any] = {
        "query": typed[:MAX_QUERY_LENGTH],
        "spaces": spaces,
        "in_force": filters_in_force(request.GET, spaces),
        "kept": [pair for pair in request.GET.lists() if pair[0] not in _TYPED_FILTERS],
        "statuses": request.GET.getlist("status"),
        "unsolved": list(UNSOLVED),
        "priorities": Priority.choices,
        "orders": [(name, order.label) for name, order in ORDERS.items()],
        "filter_names": FILTERS,
        "max_counted": MAX_COUNTED,
    }
    try:
        threads = filtered_threads(request, SortedAnalysedThreadFilter, request.GET)
        if typed.strip():
            context |= _searched(request, typed, threads, spaces)
        else:
            context |= _listed(request, threads, spaces)
    except RefusalError as refusal:
        context["problem"] = refusal.detail
        return render(request, "kb/threads.html", context, status=refusal.status)
    return render(request, "kb/threads.html", context)


def _listed(request: HttpRequest, threads: ThreadQuerySet, spaces: list[Space]) -> dict[str, Any]:
    page = page_of(request, threads.as_rows(), _PAGE_SIZE)
    return {
        "rows": _with_causes([Hit(thread, []) for thread in page]),
        "number": page.number,
        "has_more": page.has_next,
        "counts": counts_of(threads, request.GET, spaces),
    }


def _searched(
    request: HttpRequest, typed: str, threads: ThreadQuerySet, spaces: list[Space]
) -> dict[str, Any]:
    viewer = access.within(request.user, request.GET.get("space"))
    query = Query.parse(limits.within_characters(typed, "q", MAX_QUERY_LENGTH), viewer)
    if query.is_log:
        return {"found": lookup(viewer, typed)}
    number = min(number_in(request, "page") or 1, LAST_PAGE)
    result = search(query, viewer, threads, number)
    context: dict[str, Any] = {"did_you_mean": result.did_you_mean}
    if result.did_you_mean and not result.hits:
        result = search(Query.parse(result.did_you_mean, viewer), viewer, threads, number)
        context["is_corrected"] = True
    context |= {
        "by_meaning": _with_causes(result.by_meaning),
        "partial": _with_causes(result.partial),
        "rows": _with_causes(result.hits),
        "number": number,
        "has_more": result.has_more,
        "result": result,
        "counts": counts_of(result.threads, request.GET, spaces),
    }
    if number == 1 and query.text.strip() and not query.condition:
        context["articles"] = holding_words(visible_articles(viewer), query.text)[:_MAX_ARTICLES]
    return context


def _with_causes(hits: Sequence[Hit]) -> list[tuple[Hit, str]]:
    """Return each hit with its thread's cause line."""
    causes = Cause.objects.leading().filter(thread__in=[hit.thread for hit in hits])
    lines = dict(causes.values_list("thread", "text"))
    return [(hit, lines.get(hit.thread.pk, "")) for hit in hits]
