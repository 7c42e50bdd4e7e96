"""Error replies: a page for people, JSON for tools."""

import errno
import logging
import sys
from collections.abc import Callable

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import DisallowedHost, RequestDataTooBig
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.template.loader import render_to_string
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from requests import RequestException

from issues import limits
from issues.api.errors import error_response
from issues.errors import RefusalError

logger = logging.getLogger(__name__)

# KeyError is an answer that lacks what OpenID Connect promises.
_PROVIDER_FAULTS = (RequestException, KeyError)
# SQLite reports a quota or a file size limit as a failed write; 53100 is PostgreSQL's disk_full.
_FULL_DISK = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG, "SQLITE_FULL", "SQLITE_IOERR_WRITE", "53100"}


class RefusalMiddleware:
    """Refuse a huge body unread, and show a refusal that no view has shown."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        length = request.headers.get("Content-Length", "")
        # Before the CSRF check, which would write a form's files to disk.
        if length.isdecimal() and int(length) > settings.MAX_REQUEST_BYTES:
            refusal = limits.file_too_large()
            return _reply(request, refusal.status, refusal.code, refusal.detail)
        return self.get_response(request)

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if request.path_info.startswith("/accounts/oidc/") and isinstance(error, _PROVIDER_FAULTS):
            logger.warning("The sign-in provider failed: %r", error)
            detail = _(
                "The sign-in service is not answering properly. Try again later, or use a password."
            )
            return _reply(request, 502, "provider_down", detail)
        if not isinstance(error, RefusalError):
            return None
        in_place = _back_to_the_form(request, error) or _without_the_space(request, error)
        return in_place or refusal_response(request, error)


def _without_the_space(request: HttpRequest, refusal: RefusalError) -> HttpResponse | None:
    """Answer a link to a space that is missing or private, which a visitor may yet belong to."""
    if request.method != "GET" or refusal.field != "space" or "space" not in request.GET:
        return None
    if not request.user.is_authenticated:
        return redirect_to_login(request.get_full_path())
    messages.error(request, refusal.detail, extra_tags="refusal")
    query = request.GET.copy()
    del query["space"]
    return HttpResponseRedirect(f"{request.path}?{query.urlencode()}")


def _back_to_the_form(request: HttpRequest, refusal: RefusalError) -> HttpResponse | None:
    """Answer a small form on the page that it came from. A script puts the message beside it."""
    page = request.headers.get("Referer", "")
    is_form = request.method == "POST" and "HX-Request" not in request.headers
    is_ours = url_has_allowed_host_and_scheme(page, {request.get_host()})
    if not (is_form and is_ours and refusal.status in (400, 409)):
        return None
    messages.error(request, refusal.detail, extra_tags="refusal")
    return HttpResponseRedirect(page)


def refusal_response(request: HttpRequest, refusal: RefusalError) -> HttpResponse:
    response = _reply(request, refusal.status, refusal.code, refusal.detail)
    for name, value in refusal.headers.items():
        response[name] = value
    return response


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, RequestDataTooBig):
        refusal = limits.too_large(settings.MAX_ANALYSIS_BYTES)
        return _reply(request, refusal.status, refusal.code, refusal.detail)
    if isinstance(exception, DisallowedHost):
        return _reply(
            request,
            400,
            "unknown_host",
            _("The site does not know this address. Set DEJALOG_URL to it."),
        )
    return _reply(request, 400, "invalid", _("The request could not be read."))


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    return _reply(
        request,
        403,
        "stale_form",
        _("This form has expired. Go back, reload the page and send it again."),
    )


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _reply(request, 403, "permission_denied", _("You may not do this."))


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    detail = _("There is nothing at this address, or it is private.")
    # A reply to a private thread ends here once its writer's session is over.
    if request.method == "POST" and "text" in request.POST and not request.user.is_authenticated:
        detail = _(
            "Not posted: you are not signed in. "
            "Sign in, and what you wrote will be here to send again."
        )
    return _reply(request, 404, "not_found", detail)


def server_error(request: HttpRequest) -> HttpResponse:
    error = sys.exception()
    if _is_full_disk(error):
        return _reply(
            request,
            507,
            "no_space",
            _("The server's disk is full, so nothing was stored. Tell its operator."),
        )
    if isinstance(error, OperationalError | InterfaceError):
        response = _reply(
            request, 503, "unavailable", _("The database is not answering. Try again in a moment.")
        )
        response["Retry-After"] = "5"
        return response
    return _reply(
        request, 500, "server_error", _("Something broke on the server. Its log has the details.")
    )


def _is_full_disk(error: BaseException | None) -> bool:
    if error is None:
        return False
    codes = {getattr(error, name, None) for name in ("errno", "sqlite_errorname", "sqlstate")}
    return bool(codes & _FULL_DISK) or _is_full_disk(error.__cause__ or error.__context__)


def _reply(request: HttpRequest, status: int, code: str, detail: str) -> HttpResponse:
    if request.path_info.startswith(("/api/v1/", "/mcp")):
        return error_response(status, code, detail)
    # The header looks the user up, which is unsafe before sessions are ready or when the database
    # is at fault.
    with_header = status < 500 and hasattr(request, "user")
    page = render_to_string(
        "error.html", {"status": status, "detail": detail}, request if with_header else None
    )
    return HttpResponse(page, status=status)
