"""Rate limits, shared by pages and the API.

A request counts once, against one limit. The cache holds the counts.
"""

import time

from django.conf import settings
from django.core.cache import cache
from django.http import HttpRequest
from django.utils.translation import gettext as _
from rest_framework.throttling import BaseThrottle

from issues.errors import RateLimitError

_WINDOW_SECONDS = 60
# The key in `request.META` for the count that the request reached, once it has been counted.
_COUNT = "dejalog.rate_count"


def count_request(request: HttpRequest) -> None:
    """Count a costly request, such as a post or a search, and refuse it past the limit."""
    _count_or_refuse(request, "user" if request.user.is_authenticated else "anonymous")


def count_poll(request: HttpRequest) -> None:
    """Count a poll against a limit of its own, so that polling uses up nobody's pages."""
    _count_or_refuse(request, "poll")


def count_picture(request: HttpRequest) -> None:
    """Count a picture that is read on the spot. It costs seconds, so it has a low limit too."""
    limit_name = "picture" if request.user.is_authenticated else "anonymous-picture"
    if limit := settings.RATE_LIMITS.get(limit_name):
        minute = _Minute(request, limit_name)
        if minute.add_one() > limit:
            raise minute.refusal(limit)


def require_pages_left(request: HttpRequest) -> None:
    if limit := settings.RATE_LIMITS.get("page"):
        minute = _Minute(request, "page")
        if minute.count() >= limit:
            raise minute.refusal(limit)


def count_page(request: HttpRequest) -> None:
    if settings.RATE_LIMITS.get("page") and _COUNT not in request.META:
        _Minute(request, "page").add_one()


def _count_or_refuse(request: HttpRequest, limit_name: str) -> None:
    limit = settings.RATE_LIMITS.get(limit_name)
    if not limit:
        return
    minute = _Minute(request, limit_name)
    if _COUNT not in request.META:
        request.META[_COUNT] = minute.add_one()
    if request.META[_COUNT] > limit:
        raise minute.refusal(limit)


class _Minute:
    """The current minute of a user or an anonymous address, from their first request."""

    def __init__(self, request: HttpRequest, limit_name: str) -> None:
        caller = request.user.pk or BaseThrottle().get_ident(request)  # type: ignore[arg-type]
        prefix = f"rate:{limit_name}:{caller}"
        now = time.time()
        ends_at = cache.get_or_set(prefix, now + _WINDOW_SECONDS, _WINDOW_SECONDS) or now
        self._key = f"{prefix}:{ends_at}"
        self._seconds_left = int(max(ends_at - now, 0)) + 1

    def count(self) -> int:
        return int(cache.get(self._key, 0))

    def add_one(self) -> int:
        """Return the new count. An increment is one step on every node."""
        try:
            return 1 if cache.add(self._key, 1, _WINDOW_SECONDS) else cache.incr(self._key)
        except ValueError:
            return 1  # It expired between the two steps.

    def refusal(self, limit: int) -> RateLimitError:
        message = _("Too many requests: the limit is %(rate)s. Try again in %(seconds)d seconds.")
        return RateLimitError(
            message % {"rate": f"{limit}/min", "seconds": self._seconds_left}, self._seconds_left
        )
