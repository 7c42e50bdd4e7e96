"""The routes that analyse and match a text, and store nothing."""

from dataclasses import replace
from typing import Any

from django.db.models import Q
from django.utils.translation import gettext as _
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from issues import access, limits
from issues.api.base import RAW_BODIES, TextEndpoint
from issues.api.fields import IdField, SpaceField
from issues.api.inputs import DraftSerializer
from issues.api.parsers import RawTextParser, ShallowJSONParser
from issues.api.serializers import ThreadSerializer
from kb.analysis import Analysis
from kb.api.pictures import PICTURE_BODIES, FileOrPictureParser, PictureParser, Recognised
from kb.known_issues.serializers import KnownIssueSerializer
from kb.links.reports import analyse_report
from kb.links.serializers import AnalysisSerializer, CauseSerializer, MatchSerializer
from kb.lookup import failures_in, lookup


class ReportSerializer(DraftSerializer):
    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if not attrs["text"].strip() and not attrs["title"].strip():
            raise serializers.ValidationError({"text": _("Send a text or a title.")})
        return attrs


class MatchQuerySerializer(ReportSerializer):
    space = SpaceField()
    limit = serializers.IntegerField(default=5, min_value=1, max_value=100)
    status = serializers.ChoiceField(["resolved", "any"], default="resolved")
    before = serializers.DateTimeField(default=None, allow_null=True)
    exclude = serializers.ListField(child=IdField(), default=list, max_length=10_000)


class CauseMatchesSerializer(serializers.Serializer[Any]):
    cause = CauseSerializer()
    matches = MatchSerializer(many=True)
    known_issues = KnownIssueSerializer(many=True)


class MatchesSerializer(serializers.Serializer[Any]):
    analysis = AnalysisSerializer()
    matches = MatchSerializer(many=True)
    known_issues = KnownIssueSerializer(many=True)
    also_open = ThreadSerializer(many=True)
    failures = CauseMatchesSerializer(many=True)


class ReportEndpoint(TextEndpoint):
    parser_classes = [ShallowJSONParser, RawTextParser, FileOrPictureParser, PictureParser]

    def text_limit(self) -> int:
        return access.analysis_limit(self.request.user)

    def report(self, serializer_class: type[ReportSerializer]) -> dict[str, Any]:
        fields = self.validated(serializer_class)
        text = limits.within(fields["text"], self.text_limit())
        return fields | {"text": text, "title": limits.clean_title(fields["title"])}

    def as_read(self, analysis: Analysis) -> Analysis:
        body = self.request.data
        is_picture = isinstance(body, Recognised)
        return replace(analysis, recognized_text=body["text"]) if is_picture else analysis


class Analyze(ReportEndpoint):
    serializer_class = AnalysisSerializer

    @extend_schema(request={"application/json": ReportSerializer, **RAW_BODIES, **PICTURE_BODIES})
    def post(self, request: Request) -> Response:
        """Find the causes, category and environment of a text."""
        report = self.report(ReportSerializer)
        return self.respond(self.as_read(analyse_report(report["text"], report["title"])))


class MatchText(ReportEndpoint):
    serializer_class = MatchesSerializer

    @extend_schema(
        parameters=[OpenApiParameter("space", description="For a raw log.")],
        request={"application/json": MatchQuerySerializer, **RAW_BODIES, **PICTURE_BODIES},
    )
    def post(self, request: Request) -> Response:
        """Analyse a text and find the threads most like it, best first."""
        query = self.report(MatchQuerySerializer)
        viewer = access.within(request.user, query["space"] or request.query_params.get("space"))
        where = ~Q(pk__in=query["exclude"])
        if query["before"]:
            where &= Q(created_at__lt=query["before"])
        options = {
            "limit": query["limit"],
            "where": where,
            "resolved_only": query["status"] != "any",
            "with_weak": True,
            "asked_at": query["before"],
        }
        found = lookup(viewer, query["text"], title=query["title"], **options)
        failures = failures_in(found, viewer, query["text"], **options)
        return self.respond(
            vars(found) | {"analysis": self.as_read(found.analysis), "failures": failures}
        )
