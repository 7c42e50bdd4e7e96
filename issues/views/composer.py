"""What the forms for asking, replying and editing share: files, masks and quotations."""

import re
from io import BytesIO
from typing import Any, TypeVar

from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from issues import access, limits
from issues.actions.attachments import upload
from issues.errors import RefusalError
from issues.forms.posts import AskForm, PostForm
from issues.models import User
from issues.text import summary
from issues.text.intake import storable
from issues.throttling import count_request

Form = TypeVar("Form", bound=PostForm)

_LINES = re.compile(r"([0-9]{1,12})(?:-([0-9]{1,12}))?")
_MAX_QUOTED_LINES = 100
_MAX_QUOTED_CHARACTERS = 1_500


def composer(request: HttpRequest, form_class: type[Form], **options: Any) -> Form:
    """Files are stored at once and come back as tick boxes, so a refused form keeps them too."""
    if request.method != "POST":
        return form_class(**options)
    data, refusal = request.POST.copy(), None
    try:
        if isinstance(request.user, User):
            _store_files(request, request.user, data)
    except RefusalError as error:
        refusal = error
    form = form_class(data, uploader=request.user, **options)
    if refusal:
        form.refuse(refusal)
    return form


def quotation(request: HttpRequest) -> str:
    """Of the post or the lines that the address names."""
    if "quote" not in request.GET:
        return ""
    log = access.readable_log(request.user, request.GET["quote"])
    if lines := _LINES.fullmatch(request.GET.get("lines", "")):
        first = int(lines[1])
        last = min(int(lines[2] or first), first + _MAX_QUOTED_LINES)
        source = _("Lines %(first)d to %(last)d") % {"first": first, "last": last}
        text = log.stretch(first, last)
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
        return f"[{source}](/logs/{log.key}/?lines={first}-{last}):\n{fence}\n{text}\n{fence}\n\n"
    if log.attachment:
        raise Http404
    text = log.post.text.strip()
    text = text[:_MAX_QUOTED_CHARACTERS] + "…" * (len(text) > _MAX_QUOTED_CHARACTERS)
    return "".join(f"> {line}\n" for line in [f"{log.post.author.name}:", *text.split("\n")]) + "\n"


@require_POST
def masks(request: HttpRequest) -> HttpResponse:
    """The tick boxes under a paste, refreshed as the author types."""
    count_request(request)
    form = AskForm(request.POST, stored_text=_text_being_edited(request))
    form.is_valid()
    return render(request, "issues/_masks.html", {"form": form, "is_live": True})


@require_POST
def preview(request: HttpRequest) -> HttpResponse:
    """Draw a reply as it would be posted."""
    count_request(request)
    form = PostForm(request.POST)
    context: dict[str, Any] = {"form": form}
    if form.is_valid():
        with form.showing_refusals():
            context["text"] = form.masked_text()
    return render(request, "issues/_preview.html", context)


@require_POST
@login_required(redirect_field_name=None)
def upload_files(request: HttpRequest) -> HttpResponse:
    """For the script that shows an upload's progress."""
    form = composer(request, PostForm)
    form.is_valid()
    return render(
        request, "issues/_uploads.html", {"form": form, "is_live": True}, status=form.http_status
    )


def _text_being_edited(request: HttpRequest) -> str:
    number = request.POST.get("editing", "")[:18]
    return access.readable_post(request.user, int(number)).text if number.isdecimal() else ""


def _store_files(request: HttpRequest, user: User, data: QueryDict) -> None:
    text = str(data.get("text", "")).replace("\r\n", "\n")
    if not limits.fits_in_a_post(storable(text)):
        data.appendlist(
            "attachments", str(upload(user, BytesIO(storable(text).encode()), "paste.log").pk)
        )
        data["text"] = summary.opening_prose(text, settings.MAX_POST_BYTES // 8)
    for file in request.FILES.getlist("files"):
        count_request(request)
        data.appendlist("attachments", str(upload(user, file, file.name or "").pk))
