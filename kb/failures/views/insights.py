from collections.abc import Iterator, Mapping
from datetime import timedelta

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from issues import access
from issues.throttling import count_request
from kb.failures import weekly
from kb.failures.charts import Chart, Series, chart_of, counts_by_span, threads_url
from kb.failures.forms import EARLIEST_DAY, PeriodForm
from kb.failures.insights import insights_for, opened_in
from kb.failures.periods import Period
from kb.failures.sightings import Sightings


@require_safe
def insights_page(request: HttpRequest) -> HttpResponse:
    count_request(request)
    space = access.named_space(request.user, request.GET.get("space"))
    viewer = access.limited_to_space(request.user, space)
    filters = {"space": space.slug} if space else {}
    form = PeriodForm(request.GET)
    context = {"form": form, "presets": list(_presets(viewer))}
    if not form.is_valid():
        return render(request, "kb/failures/insights.html", context, status=400)
    asked = form.period()
    period = _moved_to_the_last_report(asked, viewer) if form.is_default() else asked
    feedback = weekly.feedback_by_span(viewer, period)
    series = [Series(kind, kind.label, feedback[kind]) for kind in weekly.FEEDBACK]
    figures = {
        "form": PeriodForm(initial={"since": str(asked.first), "until": str(asked.last)}),
        "is_moved": period != asked,
        "period": period,
        "insights": insights_for(viewer, period),
        "threads_url": threads_url(period, **filters),
        "opened": _opened(viewer, period, filters),
        "feedback": chart_of(period, series),
        "helped": sum(series[0].counts),
        "judged": sum(sum(one.counts) for one in series),
    }
    return render(request, "kb/failures/insights.html", context | figures)


def _moved_to_the_last_report(period: Period, viewer: access.Viewer) -> Period:
    """A tracker that was imported after a quiet spell would otherwise open on an empty page."""
    times = access.visible_to(viewer).order_by("created_at").values_list("created_at", flat=True)
    newest = times.last()
    if newest is None or newest >= period.start:
        return period
    if Sightings.visible_to(viewer).runs.filter(created_at__gte=period.start).exists():
        return period
    return Period.ending(max(newest.date(), EARLIEST_DAY + timedelta(period.days)), period.days)


def _presets(viewer: access.Viewer) -> Iterator[tuple[str, Period]]:
    today = timezone.now().date()
    for label, days in ((_("Week"), 7), (_("4 weeks"), 28), (_("12 weeks"), 84), (_("Year"), 365)):
        yield label, Period.ending(today, days)
    oldest = access.visible_to(viewer).order_by("created_at").values_list("created_at", flat=True)
    if first := oldest.first():
        yield _("All time"), Period(min(max(first.date(), EARLIEST_DAY), today), today)


def _opened(viewer: access.Viewer, period: Period, filters: Mapping[str, str]) -> Chart:
    moments = opened_in(period, viewer).values_list("created_at", flat=True)
    return chart_of(
        period, [Series("opened", _("Threads"), counts_by_span(moments, period))], filters
    )
