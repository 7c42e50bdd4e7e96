from datetime import date
from typing import Any

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from issues import access
from issues.api.base import Endpoint
from kb.failures import weekly
from kb.failures.api.failures import FailureSummarySerializer
from kb.failures.forms import PeriodForm
from kb.failures.insights import insights_for


class CommonFailureSerializer(serializers.Serializer[Any]):
    failure = serializers.IntegerField()
    text = serializers.CharField()
    thread = serializers.IntegerField()
    threads = serializers.IntegerField()
    affected = serializers.IntegerField()
    weekly = serializers.ListField(child=serializers.IntegerField())


class TrendSerializer(serializers.Serializer[Any]):
    failure = FailureSummarySerializer()
    threads = serializers.IntegerField()
    runs = serializers.IntegerField()
    threads_before = serializers.IntegerField()
    runs_before = serializers.IntegerField()


class WaitSerializer(serializers.Serializer[Any]):
    median_seconds = serializers.IntegerField(allow_null=True)
    threads = serializers.IntegerField()


class PeriodInsightsSerializer(serializers.Serializer[Any]):
    since = serializers.DateField(source="period.first")
    until = serializers.DateField(source="period.last")
    threads = serializers.IntegerField()
    first_reply = WaitSerializer()
    fix = WaitSerializer()
    asked_here = serializers.IntegerField()
    shown_a_fix = serializers.IntegerField()
    solved_by_a_link = serializers.IntegerField()
    top = TrendSerializer(many=True)
    new = TrendSerializer(many=True)
    rising = TrendSerializer(many=True)
    regressed = TrendSerializer(many=True)
    without_article = TrendSerializer(many=True)


class InsightsSerializer(serializers.Serializer[Any]):
    weeks = serializers.ListField(child=serializers.DateField())
    unsolved = CommonFailureSerializer(many=True)
    feedback = serializers.DictField(child=serializers.ListField(child=serializers.IntegerField()))
    period = PeriodInsightsSerializer()


class Insights(Endpoint):
    serializer_class = InsightsSerializer

    @extend_schema(
        parameters=[
            OpenApiParameter("since", date),
            OpenApiParameter("until", date),
            OpenApiParameter("space"),
        ]
    )
    def get(self, request: Request) -> Response:
        """Count failures and the help given. `period` covers the chosen days, the rest 12 weeks."""
        form = PeriodForm(request.query_params)
        if not form.is_valid():
            raise serializers.ValidationError(
                {name: list(map(str, found)) for name, found in form.errors.items()}
            )
        viewer = access.within(request.user, request.query_params.get("space"))
        found = {
            "weeks": weekly.mondays(),
            "unsolved": weekly.commonest_unsolved(viewer),
            "feedback": weekly.feedback_by_span(viewer, weekly.last_weeks()),
            "period": insights_for(viewer, form.period()),
        }
        return self.respond(found)
