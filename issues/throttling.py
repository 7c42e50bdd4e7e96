"""Rate limits, shared by pages and the API. Each minute is counted by itself, in the cache."""

import time

from django.conf import settings
from django.core.cache import cache
from django.http import HttpRequest
from django.utils.translation import gettext as _
from rest_framework.throttling import BaseThrottle

from issues.errors import RateLimitError

_MINUTE = 60


def count_request(request: HttpRequest) -> None:
    """Count a request against its user, or its address if anonymous, and refuse it past the limit."""
    if not (limit := settings.RATE_LIMITS.get("user" if request.user.is_authenticated else "anonymous")):
        return
    caller, now = request.user.pk or BaseThrottle().get_ident(request), time.time()  # type: ignore[arg-type]
    # A caller's minute begins with their first request, and an increment is one step on every node.
    ends_at = cache.get_or_set(f"rate:{caller}", now + _MINUTE, _MINUTE) or now
    key = f"rate:{caller}:{ends_at}"
    try:
        count = 1 if cache.add(key, 1, _MINUTE) else cache.incr(key)
    except ValueError:
        return  # It expired between the two steps.
    if count > limit:
        seconds = int(max(ends_at - now, 0)) + 1
        message = _("Too many requests: the limit is %(rate)s. Try again in %(seconds)d seconds.")
        raise RateLimitError(message % {"rate": f"{limit}/min", "seconds": seconds}, seconds)
