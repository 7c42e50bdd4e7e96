"""The rate limit for pages."""

import re
from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

from issues import throttling
from issues.errors import RateLimitError
from issues.views.errors import refusal_response

# The API knows its caller only once it has read the token, so its routes count for themselves.
_NOT_A_PAGE = re.compile(r"/healthz$|/mcp$|/api/v1/(?!schema/)")


def limit_pages(
    get_response: Callable[[HttpRequest], HttpResponse],
) -> Callable[[HttpRequest], HttpResponse]:
    """Count each page against the limit, unless its view chose another. Static files skip this."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if _NOT_A_PAGE.match(request.path_info):
            return get_response(request)
        try:
            throttling.require_pages_left(request)
        except RateLimitError as error:
            return refusal_response(request, error)
        response = get_response(request)
        throttling.count_page(request)
        return response

    return middleware
