from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_safe

from issues import access
from issues.api.fields import describe_errors
from issues.errors import RefusalError
from issues.forms.base import ActionForm
from issues.throttling import count_request
from issues.views.paging import page_of
from kb.access import require_can_curate, visible_failure
from kb.failures import curating
from kb.failures.drafting import draft_from
from kb.failures.forms import DescriptionForm, MergeForm, SplitForm
from kb.failures.listing import ORDERS, FailureQuerySerializer, failure_ids
from kb.failures.overview import overview_of
from kb.failures.sightings import Sightings
from kb.failures.summaries import State, summaries_of
from kb.known_issues.views import new_article_page
from kb.models import FailureGroup
from kb.names import facet_choices

_PAGE_SIZE = 30
_THREADS_PER_PAGE = 50


@require_safe
def failure_list(request: HttpRequest) -> HttpResponse:
    count_request(request)
    context: dict[str, Any] = {"states": State.choices, "orders": ORDERS.items(), **facet_choices()}
    try:
        context |= _listed(request)
    except RefusalError as refusal:
        context["problem"] = refusal.detail
        return render(request, "kb/failures/list.html", context, status=refusal.status)
    return render(request, "kb/failures/list.html", context)


def _listed(request: HttpRequest) -> dict[str, Any]:
    query = FailureQuerySerializer(data=request.GET)
    if not query.is_valid():
        raise RefusalError(describe_errors(query.errors))
    filters = dict(query.validated_data)
    viewer = access.within(request.user, filters.pop("space", None))
    page = page_of(request, failure_ids(viewer, **filters), _PAGE_SIZE)
    return {"page": page, "failures": summaries_of(page.rows, Sightings.visible_to(viewer))}


@require_http_methods(["GET", "HEAD", "POST"])
def failure_page(request: HttpRequest, pk: int) -> HttpResponse:
    if request.method == "POST" and not request.user.is_authenticated:
        return redirect_to_login(request.path)
    space = access.named_space(request.user, request.GET.get("space"))
    viewer = access.limited_to_space(request.user, space)
    failure = visible_failure(viewer, pk)
    forms = _forms(request, failure)
    if request.method == "POST":
        require_can_curate(request.user, failure)
        if failure.pk != pk:
            message = _("That failure has been merged into this one, so nothing was changed.")
            messages.error(request, message, extra_tags="refusal")
        elif result := _act(request, failure, forms):
            return redirect(result)
    if failure.pk != pk:
        return redirect(failure)
    count_request(request)
    threads = access.visible_to(viewer).filter(member__failure=failure).with_details()
    newest = threads.select_related("diagnosis").order_by("-created_at", "-pk")
    overview = overview_of(failure, viewer, {"space": space.slug} if space else {})
    context: dict[str, Any] = {
        "space": space,
        "overview": overview,
        "page": page_of(request, newest, _THREADS_PER_PAGE),
        "forms": forms,
        "can_curate": overview.can_curate,
    }
    status = max(form.http_status for form in forms.values())
    return render(request, "kb/failures/failure.html", context, status=status)


def _forms(request: HttpRequest, failure: FailureGroup) -> dict[str, ActionForm]:
    def sent(action: str) -> Any:
        return request.POST if action in request.POST else None

    shown = {"title": failure.title, "symptom": failure.is_symptom}
    seen = {f"seen_{name}": value for name, value in shown.items()}
    return {
        "describe": DescriptionForm(sent("describe"), initial=shown | seen),
        "merge": MergeForm(sent("merge")),
        "split": SplitForm(sent("split")),
    }


def _act(
    request: HttpRequest, failure: FailureGroup, forms: dict[str, ActionForm]
) -> FailureGroup | None:
    """Do what the form that was sent asks. Return the failure to show, or None if it is refused."""
    user = access.signed_in_user(request)
    for form in forms.values():
        if not form.is_valid():
            continue
        with form.showing_refusals():
            if isinstance(form, DescriptionForm):
                return curating.describe_failure(user, failure, **form.changes())
            if isinstance(form, MergeForm):
                merged = curating.merge(user, failure, form.cleaned_data["failure"])
                message = _(
                    "Merged. If that was a mistake, split those threads off as a new failure."
                )
                messages.success(request, message)
                return merged
            new = curating.split(user, failure, form.cleaned_data["threads"])
            messages.success(request, _("These threads are now a failure of their own."))
            return new
    return None


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def draft_article(request: HttpRequest, pk: int) -> HttpResponse:
    failure = visible_failure(request.user, pk)
    access.require_any_maintainer(request.user)
    return new_article_page(request, *draft_from(failure, request.user))
