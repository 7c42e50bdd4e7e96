import re
from collections.abc import Container, Sequence
from dataclasses import dataclass

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from issues import access
from issues.attachments.logs import LogText
from issues.errors import RefusalError
from issues.forms.fields import ThreadNumberField
from issues.throttling import count_request
from kb.analyzer import analyzer
from kb.logs.causes import LogCause, causes_in, late_cause_text
from kb.logs.choices import other_logs
from kb.logs.comparison import Side, compared
from kb.logs.forms import ViewForm
from kb.logs.window import ROWS, LevelOf, next_error, previous_error, window
from kb.matching.agreement import best_agreement
from kb.models import Diagnosis

_LINES_ABOVE = 12
_LOG_KEY = re.compile("[pa][0-9]+")


@dataclass(frozen=True)
class _CausesAndChosen(Container[int]):
    causes: list[int]
    chosen: range

    def __contains__(self, number: object) -> bool:
        return number in self.causes or number in self.chosen


@require_safe
def log_page(request: HttpRequest, key: str) -> HttpResponse:
    log = access.readable_log(request.user, key)
    count_request(request)
    form = ViewForm(request.GET)
    view = form.state()
    causes = {cause.line: cause for cause in causes_in(log)}
    chosen = view["lines"]
    focus = min(next(iter(chosen or causes), 0), log.line_count)
    level_of = _level_reader(log)
    if view["find"]:
        return _go_to_error(request, log, view["find"], focus, level_of)
    is_filtered = view["level"] and not chosen
    first = view["start"] or (1 if is_filtered else max(focus - _LINES_ABOVE, 1))
    kept = _CausesAndChosen(list(causes), chosen)
    page = window(log, first, level_of, view["level"], fold=not view["repeats"], keep=kept)
    for row in page.rows:
        if row.number in causes:
            row.text = late_cause_text(log, causes[row.number]) or row.text
    context = {
        "log": log,
        "thread": log.post.thread,
        "form": form,
        "causes": list(causes),
        "chosen": chosen,
        "focus": focus,
        "window": page,
        "earlier": max(first - ROWS, 1) if first > 1 else None,
        "last_page": max(log.line_count - ROWS + 1, 1),
        "can_manage": access.can_manage(request.user, log.post.thread),
        "other_logs": other_logs(log),
    }
    return render(request, "kb/log.html", context, status=400 if form.errors else 200)


@require_safe
def compare_page(request: HttpRequest, key: str) -> HttpResponse:
    """Compare a log, at the cause on `line` or else its first, with the log that `with` names."""
    log = access.readable_log(request.user, key)
    count_request(request)
    causes = causes_in(log)
    on_line = [cause for cause in causes if str(cause.line) == request.GET.get("line")]
    mine = on_line or causes
    try:
        others = _other_sides(request.user, log, request.GET.get("with", "").strip())
    except (RefusalError, Http404) as refusal:
        choice = {"log": log, "other_logs": other_logs(log), "problem": str(refusal)}
        status = refusal.status if isinstance(refusal, RefusalError) else 404
        return render(request, "kb/compare.html", choice, status=status)
    left, right = _facing(log, mine, others)
    context = {"logs": [left.log, right.log], "rows": compared(left, right)}
    return render(request, "kb/compare.html", context)


def _level_reader(log: LogText) -> LevelOf:
    diagnosis = Diagnosis.objects.filter(thread=log.post.thread_id)
    return analyzer().level_reader(diagnosis.values_list("toolchain", flat=True).first())


def _go_to_error(
    request: HttpRequest, log: LogText, direction: str, focus: int, level_of: LevelOf
) -> HttpResponse:
    query = request.GET.copy()
    del query["find"]
    query.pop("start", None)
    find = next_error if direction == "next" else previous_error
    if number := find(log, focus, level_of):
        query["lines"] = str(number)
    else:
        messages.info(request, _("There are no more errors that way."))
    return redirect(f"{request.path}?{query.urlencode()}")


def _other_sides(viewer: access.Viewer, own: LogText, named: str) -> list[Side]:
    """Return a side for each cause of a log or a thread, named by key, file name, number or URL."""
    keys = {str(one.name): one.key for one in other_logs(own)}
    key = keys.get(named) or named.split("/logs/")[-1].split("/")[0]
    if _LOG_KEY.fullmatch(key):
        log = access.readable_log(viewer, key)
        return [Side(log, cause) for cause in causes_in(log)] or [Side(log, None)]
    try:
        thread = access.visible_thread(viewer, ThreadNumberField(required=True).clean(named) or 0)
    except ValidationError:
        raise RefusalError(_("Give a thread's number, such as #12, or its URL.")) from None
    causes = thread.causes.select_related("post__thread", "attachment").defer("context")
    sides = [Side(LogText(cause.post, cause.attachment), cause) for cause in causes]
    return sides or [Side(LogText(thread.posts.get(number=0)), None)]


def _facing(log: LogText, mine: Sequence[LogCause], others: Sequence[Side]) -> tuple[Side, Side]:
    """Return the two sides whose causes agree, or else the first of each."""
    pair = best_agreement(mine, [side.cause for side in others if side.cause])
    if pair is None or not pair.is_similar:
        return Side(log, next(iter(mine), None)), others[0]
    my_cause = next(cause for cause in mine if cause is pair.mine)
    return Side(log, my_cause), next(side for side in others if side.cause is pair.theirs)
