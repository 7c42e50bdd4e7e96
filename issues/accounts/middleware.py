from collections.abc import Callable

from django.conf import settings
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse

# The API and agents bring their own token. The client is the same on every site.
_OPEN_TO_ALL = (
    "/accounts/",
    "/api/v1/",
    "/client/",
    "/healthz",
    "/mcp",
    "/preferences/",
    "/unsubscribe/",
)


def private_site(
    get_response: Callable[[HttpRequest], HttpResponse],
) -> Callable[[HttpRequest], HttpResponse]:
    def middleware(request: HttpRequest) -> HttpResponse:
        if (
            settings.PRIVATE_SITE
            and not request.path_info.startswith(_OPEN_TO_ALL)
            and request.user.is_anonymous
        ):
            return redirect_to_login(request.get_full_path())
        return get_response(request)

    return middleware
