"""Filter threads for a page. `kb` adds the filters that rest on the analysis."""

from django.http import HttpRequest, QueryDict

from issues import access
from issues.errors import RefusalError
from issues.filters import ORDERS, SortedThreadFilter
from issues.models.threads import ThreadQuerySet


def filtered_threads(
    request: HttpRequest, filter_class: type[SortedThreadFilter], query: QueryDict
) -> ThreadQuerySet:
    """Return what a page's filters keep, or refuse a wrong value as the API does."""
    threads = access.visible_to(request.user).order_by(*ORDERS["updated"].fields)
    if query.keys().isdisjoint(filter_class.base_filters):
        return threads  # Building the form would take a tenth of the page's time.
    filter_set = filter_class(query, threads, request=request)
    if not filter_set.is_valid():
        errors = filter_set.errors.items()
        raise RefusalError(" ".join(f"{name}: {one}" for name, found in errors for one in found))
    kept: ThreadQuerySet = filter_set.qs
    return kept
