from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from issues import access, limits
from issues.errors import RefusalError
from issues.throttling import count_request
from kb.access import visible_articles
from kb.known_issues.articles import holding_words
from kb.lookup import lookup
from kb.search.query import FILTERS, MAX_QUERY_LENGTH, Query
from kb.search.words import LAST_PAGE, search

_MAX_ARTICLES = 3


@require_safe
def search_page(request: HttpRequest) -> HttpResponse:
    count_request(request)
    typed = limits.within_characters(request.GET.get("q", ""), "q", MAX_QUERY_LENGTH)
    wanted = request.GET.get("page", "")[:10]
    page = min(max(int(wanted), 1), LAST_PAGE) if wanted.isdecimal() else 1
    context = {"query": typed, "page": page, "filters": FILTERS}
    try:
        viewer = access.within(request.user, request.GET.get("space"))
        query = Query.parse(typed, viewer)
    except RefusalError as refusal:
        return render(
            request, "kb/search.html", context | {"problem": refusal.detail}, status=refusal.status
        )
    if query.is_log:
        return render(request, "kb/search.html", context | {"found": lookup(viewer, typed)})
    hits, has_more = search(query, access.visible_to(viewer), page)
    if page == 1 and query.text.strip() and not query.condition:
        context["articles"] = holding_words(visible_articles(viewer), query.text)[:_MAX_ARTICLES]
    return render(request, "kb/search.html", context | {"hits": hits, "has_more": has_more})
