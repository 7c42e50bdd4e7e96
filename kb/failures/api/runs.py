from typing import Any

from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from issues.api.base import RAW_BODIES
from issues.api.fields import OptionalName, SpaceField, TextField
from issues.api.idempotency import idempotent_after
from issues.api.serializers import ThreadSerializer
from issues.errors import RefusalError
from issues.models.threads import WEB_ADDRESS
from kb.failures.api.failures import FailureSerializer
from kb.failures.api.occurrences import ReportingEndpoint
from kb.failures.runs import Finding, prepare_findings, record_findings
from kb.fixes.api import FixSerializer
from kb.links.reports import analyse_report
from kb.links.serializers import CauseSerializer


class RunOptionsSerializer(serializers.Serializer[Any]):
    version = TextField(default="", help_text="Of the software that was tested.")
    branch = TextField(default="")
    link = serializers.CharField(default="", allow_blank=True, validators=[WEB_ADDRESS])
    labels = serializers.ListField(child=TextField(), default=list)
    private = serializers.BooleanField(default=False)
    space = SpaceField()


class NewRunSerializer(RunOptionsSerializer):
    text = TextField()


class RecordedFailureSerializer(serializers.Serializer[Any]):
    cause = CauseSerializer()
    failure = FailureSerializer(allow_null=True)
    thread = ThreadSerializer()
    opened = serializers.BooleanField()
    fix = FixSerializer(allow_null=True)
    regression = serializers.BooleanField()
    upgrade_to = OptionalName()


class RecordedRunSerializer(serializers.Serializer[Any]):
    results = RecordedFailureSerializer(many=True)
    next = serializers.URLField(allow_null=True)
    omitted = serializers.IntegerField(
        help_text="Failures past the limit, which were not recorded."
    )


class RecordRun(ReportingEndpoint):
    serializer_class = RecordedRunSerializer

    def prepare(self) -> dict[str, Any]:
        text, options = self.text_and_options(NewRunSerializer, RunOptionsSerializer)
        if not text.strip():
            raise RefusalError(_("This may not be empty."), "text")
        analysis = analyse_report(text)
        findings = prepare_findings(self.user, text, analysis, **options)
        return {"findings": findings, "omitted": len(analysis.likely_causes) - len(findings)}

    @extend_schema(
        parameters=[RunOptionsSerializer],
        request={"application/json": NewRunSerializer, **RAW_BODIES},
        responses={201: serializer_class},
    )
    @idempotent_after(prepare)
    def post(self, request: Request, findings: list[Finding], omitted: int) -> Response:
        """Record each distinct failure of a log or a JUnit report.

        Only a new failure or a regression opens a thread. A raw log's options go in the query.
        """
        recorded = {"results": record_findings(findings), "next": None, "omitted": omitted}
        return self.respond(recorded, 201)
