from typing import IO, Any, cast

from django.contrib import messages
from django.core.files.uploadedfile import UploadedFile
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST

from issues import access, limits
from issues.attachments.intake import image_type, text_of
from issues.attachments.scanning import start_of
from issues.errors import RefusalError
from issues.forms.posts import AskForm, PasteForm
from issues.models import Status, Turn, User
from issues.models.threads import DEMO_SOURCE, UNSOLVED
from issues.throttling import count_request
from kb import demo
from kb.failures.lately import failing_now
from kb.links.matches import MAX_SHOWN
from kb.lookup import Lookup, lookup
from kb.meaning.asking import last_fault
from kb.pictures.reading import look_at
from kb.search.query import Query
from kb.search.words import Hit, search

_ROWS = 6
_MAX_PREVIEW_LENGTH = 50_000
_MAX_QUERY_LENGTH = 200


@require_http_methods(["GET", "HEAD", "POST"])
def home(request: HttpRequest) -> HttpResponse:
    form = _home_form(request)
    threads = access.visible_to(request.user)
    context = _look_up(request, form, request.POST.get("space"))
    context["has_demo"] = threads.filter(source=DEMO_SOURCE).exists()
    if access.is_admin(request.user):
        context["embedding_fault"] = last_fault()
    if "found" not in context:
        recent = threads.with_details().order_by("-updated_at")
        context |= {
            "failing": failing_now(request.user, _ROWS),
            "unsolved": recent.filter(status__in=UNSOLVED)[:_ROWS],
            "resolved": recent.filter(status=Status.RESOLVED)[:_ROWS],
        }
        if isinstance(request.user, User):
            context["mine"] = recent.filter(_waits_on(request.user))[: 2 * _ROWS]
    return render(request, "kb/home.html", context, status=form.http_status)


@require_POST
def similar_cases(request: HttpRequest) -> HttpResponse:
    """Fill the panel beside the ask form, as the asker types."""
    if not request.POST.get("text", "").strip():
        return render(request, "kb/_ask_hint.html")
    form = AskForm(request.POST)
    if not form.is_valid():
        return render(request, "kb/_ask_results.html", {"form": form})
    text = form.masked_text()
    context = _look_up(request, PasteForm({"text": text}))
    context["preview"] = text[:_MAX_PREVIEW_LENGTH]
    return render(request, "kb/_ask_results.html", context)


def _home_form(request: HttpRequest) -> PasteForm:
    """Return the form. A dropped file becomes its text, for "Ask with this paste" to carry on."""
    if "sample" in request.POST:
        return PasteForm({"text": demo.sample_log()})
    form = PasteForm(request.POST if request.method == "POST" else None)
    if isinstance(file := request.FILES.get("file"), UploadedFile):
        with form.showing_refusals():
            count_request(request)
            return PasteForm({"text": _text_in(request, cast(IO[bytes], file), file.name or "")})
    return form


def _text_in(request: HttpRequest, file: IO[bytes], name: str) -> str:
    if image_type(start_of(file)):
        text = look_at(request, file)
        messages.info(request, _("This text was read from your picture. You can correct it."))
        return text
    return text_of(file, name, access.analysis_limit(request.user))


def _waits_on(user: User) -> Q:
    as_asker = Q(author=user) & (
        Q(status=Status.NEEDS_INFO) | Q(status=Status.OPEN, turn=Turn.ANSWERED)
    )
    return as_asker | (Q(assignee=user, status=Status.OPEN) & ~Q(turn=Turn.ANSWERED))


def _look_up(request: HttpRequest, form: PasteForm, space: str | None = None) -> dict[str, Any]:
    context: dict[str, Any] = {"form": form}
    if form.is_valid():
        with form.showing_refusals():
            count_request(request)
            text = limits.within(form.cleaned_data["text"], access.analysis_limit(request.user))
            if not text.strip():
                raise RefusalError(_("Paste a log or type a few words."), "text")
            viewer = access.within(request.user, space)
            found = lookup(viewer, text)
            context |= {"found": found, "hits": _hits_by_words(viewer, text, found)}
    return context


def _hits_by_words(viewer: access.Viewer, text: str, found: Lookup) -> list[Hit]:
    """Search for a few words that matched no earlier case."""
    if found.results or "\n" in text.strip() or len(text) > _MAX_QUERY_LENGTH:
        return []
    hits = search(Query.of_words(text), viewer, access.visible_to(viewer)).hits
    shown = [match.thread for match in found.closest]
    return [hit for hit in hits if hit.thread not in shown][:MAX_SHOWN]
