"""Figures for Prometheus. They come from the database, so every node gives the same."""

from collections.abc import Iterator

from django.db.models import Count, Min, Sum
from django.http import HttpResponse
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from rest_framework.request import Request

from issues import access
from issues.api.base import Endpoint
from issues.models import AnalysisJob, Attachment, Delivery, Notification, Status, Thread
from kb.meaning.asking import last_fault
from kb.meaning.storing import unembedded


class _Site(Collector):
    def collect(self) -> Iterator[GaugeMetricFamily]:
        backlog = AnalysisJob.objects.values_list("state").annotate(Count("thread", distinct=True))
        yield _by(
            "analysis_backlog",
            "Threads with work to do.",
            "state",
            AnalysisJob.State.values,
            dict(backlog),
        )
        oldest = AnalysisJob.objects.exclude(state=AnalysisJob.State.FAILED).aggregate(
            at=Min("created_at")
        )["at"]
        waited = (timezone.now() - oldest).total_seconds() if oldest else 0
        yield GaugeMetricFamily(
            "dejalog_analysis_oldest_seconds", "How long the oldest such work has waited.", waited
        )
        yield _by(
            "threads",
            "Threads.",
            "status",
            Status.values,
            dict(Thread.objects.values_list("status").annotate(Count("pk"))),
        )
        deliveries = dict(Delivery.objects.values_list("state").annotate(Count("pk")))
        yield _by(
            "deliveries",
            "Webhook deliveries in the log.",
            "state",
            Delivery.State.values,
            deliveries,
        )
        yield GaugeMetricFamily(
            "dejalog_mail_backlog",
            "Notices to e-mail.",
            Notification.objects.exclude(mail_at=None).count(),
        )
        yield GaugeMetricFamily(
            "dejalog_embedding_backlog", "Threads that wait for a vector.", unembedded().count()
        )
        yield GaugeMetricFamily(
            "dejalog_embedding_failing",
            "1 if the model failed when last asked.",
            bool(last_fault()),
        )
        stored = Attachment.objects.aggregate(size=Sum("size"))["size"] or 0
        yield GaugeMetricFamily("dejalog_attachment_bytes", "The size of all attachments.", stored)


def _by(
    name: str, meaning: str, label: str, values: list[str], counts: dict[str, int]
) -> GaugeMetricFamily:
    family = GaugeMetricFamily(f"dejalog_{name}", meaning, labels=[label])
    for value in values:
        family.add_metric([value], counts.get(value, 0))
    return family


class Metrics(Endpoint):
    needs_token = True

    @extend_schema(responses={(200, "text/plain"): str})
    def get(self, request: Request) -> HttpResponse:
        """Give the site's figures in Prometheus's format. For its maintainers."""
        access.require_maintainer(request.user, None)
        return HttpResponse(generate_latest(_Site()), content_type=CONTENT_TYPE_LATEST)
