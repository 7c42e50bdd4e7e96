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
from kb.known_issues.rules import known_issues_for
from kb.linking import MOST_SHOWN, open_twins
from kb.matching.matcher import match_text
from kb.matching.query import Query
from kb.matching.search import search

_ROWS = 6
_LONGEST_WORDS = 200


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
            context |= findings_for(request.user, text)
            if not context["matches"] and "\n" not in text.strip() and len(text) <= _LONGEST_WORDS:
                context["hits"] = search(Query.of_words(text), access.visible_threads(request.user))[0][:MOST_SHOWN]
    return context


def findings_for(viewer: access.Viewer, text: str) -> dict[str, Any]:
    threads = access.visible_threads(viewer)
    analysis, matches = match_text("", text, threads, MOST_SHOWN)
    return {
        "analysis": analysis,
        "known_issues": known_issues_for([text], analysis.failures),
        "matches": matches,
        "also_open": open_twins(analysis.failures, threads),
    }
