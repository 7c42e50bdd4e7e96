"""Rate limits, shared by pages and the API. Counts are kept per web process."""

from math import ceil
from typing import Any

from django.conf import settings
from django.http import HttpRequest
from django.utils.translation import gettext as _
from rest_framework.throttling import SimpleRateThrottle

from issues.errors import RateLimitError


class _Throttle(SimpleRateThrottle):
    scope: str

    def __init__(self, scope: str) -> None:
        self.scope = scope
        super().__init__()

    def get_rate(self) -> str | None:
        return settings.RATE_LIMITS.get(self.scope)

    def get_cache_key(self, request: Any, view: Any) -> str:
        return f"rate:{self.scope}:{request.user.pk or self.get_ident(request)}"


def count_request(request: HttpRequest, scope: str = "") -> None:
    """Count a request against its user, or its address if anonymous, and refuse it past the limit."""
    throttle = _Throttle(scope or ("user" if request.user.is_authenticated else "anonymous"))
    if not throttle.allow_request(request, None):  # type: ignore[arg-type]
        seconds = ceil(throttle.wait() or 1)
        message = _("Too many requests: the limit is %(rate)s. Try again in %(seconds)d seconds.")
        raise RateLimitError(message % {"rate": throttle.rate, "seconds": seconds}, seconds)
