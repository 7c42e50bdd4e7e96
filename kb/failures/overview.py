"""All that a failure's page shows above its threads."""

from collections.abc import Mapping
from dataclasses import dataclass

from django.db.models import Count
from django.utils import timezone
from django.utils.translation import gettext as _

from issues.access import Viewer, visible_to
from issues.models import Thread
from kb.access import can_curate, visible_articles
from kb.failures.charts import Chart, Series, chart_of, counts_by_span
from kb.failures.periods import Period
from kb.failures.regressions import Comparison, regressions
from kb.failures.sightings import Sightings
from kb.failures.summaries import Details, Summary, details_of_one, summaries_of, threads_by_fix
from kb.fixes.reading import Fix, fixes_of
from kb.matching.profile import Report
from kb.matching.ranking import candidates_for
from kb.models import FailureGroup, FailureKey, KnownIssue, Occurrence
from kb.search.index import SiteCorpus
from kb.search.scopes import scopes_for

_MAX_FIXES = 10
_MAX_RUNS = 20
_MAX_ARTICLES = 3
_MAX_SIMILAR = 5
_MIN_CHARTED_DAYS = 14


@dataclass(frozen=True)
class Overview:
    failure: Details
    regressions: dict[int, Comparison]  # By thread id.
    thread_chart: Chart
    run_chart: Chart | None
    fixes: list[tuple[Thread, Fix]]  # The one that worked most often is first.
    fix_count: int
    runs: list[Occurrence]  # The latest.
    articles: list[KnownIssue]
    can_curate: bool
    similar: list[Summary]  # For a maintainer to merge.


def overview_of(failure: FailureGroup, viewer: Viewer, filters: Mapping[str, str]) -> Overview:
    """`filters` are those by which a list of threads shows as much as the viewer is shown here."""
    sightings = Sightings.visible_to(viewer).of_failures([failure.pk])
    details = details_of_one(failure, sightings)
    # Up to today, so that it shows whether the failure has stopped.
    last = max(timezone.now(), details.last_seen).date()
    period = Period.ending(
        last, max((last - details.first_seen.date()).days + 1, _MIN_CHARTED_DAYS)
    )
    within = sightings.between(period.start, period.end)
    opened = counts_by_span(within.members.values_list("thread__created_at", flat=True), period)
    ran = counts_by_span(within.runs.values_list("created_at", flat=True), period)
    by_merit = threads_by_fix(sightings).get(failure.pk, [])
    fixed = Thread.objects.select_related("diagnosis").in_bulk(by_merit[:_MAX_FIXES])
    fixes = fixes_of(fixed.values())
    hitting = visible_articles(viewer).filter(hits__thread__in=sightings.members.values("thread"))
    articles = hitting.alias(shared=Count("hits")).order_by("-published", "-shared", "-pk")
    is_curator = can_curate(viewer, failure)
    return Overview(
        failure=details,
        regressions=regressions(failure.pk, sightings),
        thread_chart=chart_of(
            period, [Series("opened", _("Threads"), opened)], {"failure": failure.pk, **filters}
        ),
        run_chart=chart_of(period, [Series("ran", _("Runs"), ran)]) if details.runs else None,
        fixes=[(fixed[pk], fixes[pk]) for pk in by_merit if pk in fixes],
        fix_count=len(by_merit),
        runs=list(sightings.runs.select_related("reporter").order_by("-pk")[:_MAX_RUNS]),
        articles=list(articles[:_MAX_ARTICLES]),
        can_curate=is_curator,
        similar=_similar(details, viewer) if is_curator else [],
    )


def _similar(details: Details, viewer: Viewer) -> list[Summary]:
    """Return other failures whose cause line is much like this one's."""
    if details.cause is None:
        return []
    report = Report("", details.cause.text, [details.cause], timezone.now(), {})
    others = visible_to(viewer).exclude(member__failure=details.group)
    likeness = {
        one.agreement.theirs.signature: one.agreement.likeness
        for one in candidates_for(report, SiteCorpus(others, scopes_for(viewer)))
        if one.agreement and one.agreement.is_similar and not one.agreement.has_other_subject
    }
    keys = FailureKey.objects.filter(signature__in=likeness).exclude(failure=details.group)
    closest = sorted(keys, key=lambda key: likeness[key.signature], reverse=True)
    ids = list(dict.fromkeys(key.failure_id for key in closest))
    return summaries_of(ids, Sightings.visible_to(viewer))[:_MAX_SIMILAR]
