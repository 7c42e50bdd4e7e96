from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db.models import Count
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST
from django_stubs_ext import StrOrPromise

from issues import access
from issues.actions import triage
from issues.errors import RefusalError
from issues.filters import ORDERS, QUEUES
from issues.forms.triage import BulkForm
from issues.models import Priority, Status
from issues.models.threads import UNSOLVED, ThreadQuerySet
from issues.views.lists import filtered_threads
from issues.views.paging import page_of
from kb.access import waiting_drafts
from kb.failures.filters import SortedAnalysedThreadFilter
from kb.failures.triage import grouped
from kb.names import facet_choices

_PAGE_SIZE = 100


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def triage_page(request: HttpRequest) -> HttpResponse:
    user = access.signed_in_user(request)
    access.require_any_maintainer(user)
    form = BulkForm(user, request.POST if request.method == "POST" else None)
    if form.is_valid():
        with form.showing_refusals():
            changed = triage.update_threads(user, form.cleaned_data["threads"], **form.changes())
            messages.success(request, _("Threads updated: %(count)d.") % {"count": len(changed)})
            return redirect(request.get_full_path())
    queue = request.GET.get("queue") or "unanswered"
    try:
        threads = _maintained(request, request.GET).filter(QUEUES[queue].condition)
    except RefusalError as refusal:
        messages.error(request, refusal.detail, extra_tags="refusal")
        return redirect("triage")
    if not request.GET.get("sort"):
        threads = threads.order_by(*ORDERS["newest"].fields)
    page = page_of(request, threads, _PAGE_SIZE)
    any_queue = request.GET.copy()
    any_queue.pop("queue", None)
    unsolved = _maintained(request, any_queue).filter(status__in=UNSOLVED)
    pending = unsolved.filter(status=Status.FIX_PENDING).exclude(fixed_in="")
    releases = pending.values("space__slug", "space__name", "fixed_in").annotate(count=Count("pk"))
    context = {
        "form": form,
        "queue": queue,
        "queues": _tabs(unsolved),
        "page": page,
        "groups": grouped(access.within(user, request.GET.get("space")), list(page)),
        "shown_statuses": sorted({thread.status for thread in page}),
        "chosen": form.cleaned_data.get("threads", []) if form.is_bound else [],
        "releases": releases.order_by("space__slug", "fixed_in"),
        "draft_count": waiting_drafts(user).count(),
        "priorities": Priority.choices,
        **facet_choices(),
    }
    return render(request, "kb/triage.html", context, status=form.http_status)


def _maintained(request: HttpRequest, query: QueryDict) -> ThreadQuerySet:
    threads = filtered_threads(request, SortedAnalysedThreadFilter, query)
    return threads.filter(access.in_maintained_space(request.user)).with_details()


def _tabs(threads: ThreadQuerySet) -> list[tuple[str, StrOrPromise, int]]:
    """Return each queue's name, label and length."""
    counts = threads.aggregate(
        **{name: Count("pk", filter=queue.condition) for name, queue in QUEUES.items()}
    )
    return [(name, queue.label, counts[name]) for name, queue in QUEUES.items()]


@require_POST
@login_required(redirect_field_name=None)
def release(request: HttpRequest) -> HttpResponse:
    user = access.signed_in_user(request)
    threads = triage.release(user, request.POST.get("version", ""), request.POST.get("space"))
    messages.success(request, _("Threads asked to retest: %(count)d.") % {"count": len(threads)})
    return redirect("triage")
