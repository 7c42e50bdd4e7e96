"""Filter threads for a page. `kb` adds the filters that rest on the analysis."""

from django.http import HttpRequest, QueryDict

from issues import access
from issues.filters import ORDERS, SortedThreadFilter, filtered
from issues.models.threads import ThreadQuerySet


def filtered_threads(
    request: HttpRequest, filter_class: type[SortedThreadFilter], query: QueryDict
) -> ThreadQuerySet:
    threads = access.visible_to(request.user).order_by(*ORDERS["updated"].fields)
    if query.keys().isdisjoint(filter_class.base_filters):
        return threads  # Building the form would take a tenth of the page's time.
    found: ThreadQuerySet = filtered(filter_class(query, threads, request=request))
    return found
