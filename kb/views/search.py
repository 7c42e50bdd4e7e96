from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from issues import access, limits
from issues.throttling import count_request
from kb.matching.search import LAST_PAGE, LONGEST_QUERY, search


@require_safe
def search_page(request: HttpRequest) -> HttpResponse:
    count_request(request)
    query = limits.clean_line(request.GET.get("q", ""), "q", LONGEST_QUERY)
    wanted = request.GET.get("page", "")[:10]
    page = min(max(int(wanted), 1), LAST_PAGE) if wanted.isdecimal() else 1
    hits, has_more = search(query, access.visible_threads(request.user), page)
    return render(request, "kb/search.html", {"query": query, "hits": hits, "page": page, "has_more": has_more})
