import re

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from issues import access
from issues.errors import RefusalError
from kb.models import Opinion
from kb.opinions import give_opinion

_THREAD_REFERENCE = re.compile(r"(?:#|\S*/threads/)?([0-9]{1,18})(?:/\S*)?")


@require_POST
@login_required(redirect_field_name=None)
def give(request: HttpRequest, thread_id: int) -> HttpResponse:
    user = access.signed_in_user(request)
    thread = access.visible_thread(user, thread_id)
    target, kind = _THREAD_REFERENCE.fullmatch(request.POST.get("target", "").strip()), request.POST.get("kind")
    if not target or kind not in ("", *Opinion.Kind.values):
        raise RefusalError(_("Give a thread's number, such as #12, or its address."))
    give_opinion(user, thread, int(target[1]), kind or None)
    return redirect(f"{thread.get_absolute_url()}#links")
