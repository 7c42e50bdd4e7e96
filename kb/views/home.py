from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST

from issues import access, limits
from issues.errors import RefusalError
from issues.forms import PasteForm
from issues.models import Status
from issues.models.threads import DEMO_SOURCE, UNSOLVED
from issues.throttling import count_request
from kb import demo
from kb.linking import MOST_SHOWN
from kb.matching.matcher import match_text, worth_showing
from kb.matching.search import LONGEST_QUERY, search

_ROWS = 6


@require_http_methods(["GET", "HEAD", "POST"])
def home(request: HttpRequest) -> HttpResponse:
    form = PasteForm(request.POST if request.method == "POST" else None)
    if "sample" in request.POST:
        form = PasteForm({"text": demo.sample_log()})
    threads = access.visible_threads(request.user)
    recent = threads.with_details().order_by("-updated_at")
    context = _look_up(request, form) | {
        "unsolved": recent.filter(status__in=UNSOLVED)[:_ROWS],
        "resolved": recent.filter(status=Status.RESOLVED)[:_ROWS],
        "has_demo": threads.filter(source=DEMO_SOURCE).exists(),
        "is_admin": access.is_admin(request.user),
    }
    return render(request, "kb/home.html", context, status=form.status)


@require_POST
def similar_cases(request: HttpRequest) -> HttpResponse:
    """The panel beside the ask form, refreshed as the asker types."""
    if not request.POST.get("text", "").strip():
        return render(request, "kb/_ask_hint.html")
    return render(request, "kb/_ask_results.html", _look_up(request, PasteForm(request.POST)))


def _look_up(request: HttpRequest, form: PasteForm) -> dict[str, Any]:
    context: dict[str, Any] = {"form": form}
    if form.is_valid():
        with form.showing_refusals():
            count_request(request)
            text = limits.within(form.cleaned_data["text"], access.analysis_limit(request.user))
            if not text.strip():
                raise RefusalError(_("Paste a log or type a few words."), "text")
            threads = access.visible_threads(request.user)
            analysis, matches = match_text("", text, threads.filter(status=Status.RESOLVED), MOST_SHOWN)
            context |= {"analysis": analysis, "matches": worth_showing(matches)}
            if not context["matches"] and len(text) <= LONGEST_QUERY:
                context["hits"] = search(text, threads, page=1)[0][:MOST_SHOWN]
    return context
