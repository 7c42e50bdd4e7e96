"""A form that is sent twice, as by a second click during a slow response, takes effect once."""

import hashlib
import json
from collections.abc import Callable

from django.contrib import messages
from django.http import HttpRequest
from django.utils.html import format_html
from django.utils.translation import gettext as _

from issues import access
from issues.actions.idempotency import write_once

_TOKEN = "csrfmiddlewaretoken"  # noqa: S105


def submit_once(request: HttpRequest, write: Callable[[], str]) -> str:
    """Call `write` and return the URL that it gives. The same form again gets that URL alone."""
    # Django masks the CSRF token anew for each page, so it tells one showing of a form from the
    # next.
    if _TOKEN not in request.POST:
        return write()
    files = [(file.name, file.size) for _field, chosen in request.FILES.lists() for file in chosen]
    digest = hashlib.sha256(
        json.dumps([request.path, list(request.POST.lists()), files]).encode()
    ).hexdigest()
    record, _is_first = write_once(access.signed_in_user(request), f"form:{digest}", digest, write)
    return record.body


def make_secret_once(request: HttpRequest, make: Callable[[], str], note: str) -> None:
    """Make a token or a link for the next page to show. The same form again makes no second one."""
    made = []

    def write() -> str:
        made.append(make())
        return ""  # The secret is not stored.

    submit_once(request, write)
    if made:
        show_secret(request, made[0], note)
    else:
        messages.info(request, _("This form was sent before, so nothing more was made."))


def show_secret(request: HttpRequest, secret: str, note: str) -> None:
    messages.success(request, format_html('{} <code class="secret">{}</code>', note, secret))
