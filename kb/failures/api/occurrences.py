from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from issues import access, limits
from issues.api.base import RAW_BODIES, Endpoint, TextEndpoint
from issues.api.fields import OptionalName, SpaceField, TextField
from issues.api.idempotency import idempotent_after
from issues.api.serializers import ThreadSerializer
from issues.models.threads import WEB_ADDRESS
from kb.access import visible_runs
from kb.failures.occurrences import Run, prepare_run, record_run
from kb.models import Occurrence


class OccurrenceOptionsSerializer(serializers.Serializer[Any]):
    title = TextField(default="")
    labels = serializers.ListField(child=TextField(), default=list)
    private = serializers.BooleanField(default=False)
    space = SpaceField()
    link = serializers.CharField(default="", allow_blank=True, validators=[WEB_ADDRESS])


class NewOccurrenceSerializer(OccurrenceOptionsSerializer):
    text = TextField()


class ReportedSerializer(serializers.Serializer[Any]):
    thread = ThreadSerializer()
    opened = serializers.BooleanField()
    occurrences = serializers.IntegerField()


class OccurrenceSerializer(serializers.ModelSerializer[Occurrence]):
    reporter = serializers.CharField(source="reporter.name")
    link = OptionalName()
    version = OptionalName()
    branch = OptionalName()
    tests = serializers.ListField(child=serializers.CharField(), source="test_names")

    class Meta:
        model = Occurrence
        fields = [
            "id",
            "reporter",
            "link",
            "version",
            "branch",
            "tests",
            "excerpt",
            "private",
            "created_at",
        ]
        read_only_fields = fields


class ReportingEndpoint(TextEndpoint):
    stores_nothing = False

    def text_limit(self) -> int:
        return access.analysis_limit(self.request.user)

    def text_and_options(
        self,
        in_json: type[serializers.Serializer[Any]],
        in_query: type[serializers.Serializer[Any]],
    ) -> tuple[str, dict[str, Any]]:
        fields = self.validated(in_json)
        if self.request.content_type.startswith(tuple(RAW_BODIES)):
            options = in_query(data=self.request.query_params)
            options.is_valid(raise_exception=True)
            fields |= options.validated_data
        return limits.within(fields.pop("text"), self.text_limit()), fields


class Report(ReportingEndpoint):
    serializer_class = ReportedSerializer

    def prepare(self) -> dict[str, Run]:
        text, options = self.text_and_options(NewOccurrenceSerializer, OccurrenceOptionsSerializer)
        return {"run": prepare_run(self.user, text, **options)}

    @extend_schema(
        parameters=[OccurrenceOptionsSerializer],
        request={"application/json": NewOccurrenceSerializer, **RAW_BODIES},
        responses={201: serializer_class},
    )
    @idempotent_after(prepare)
    def post(self, request: Request, run: Run) -> Response:
        """Open a thread for a log, or count it on the open thread with the same failure.

        A raw log takes its options from the query, and JSON from the body.
        """
        return self.respond(record_run(run), 201)


class OccurrenceList(ListModelMixin, Endpoint):
    serializer_class = OccurrenceSerializer
    queryset = Occurrence.objects.none()

    def get_queryset(self) -> QuerySet[Occurrence]:
        return (
            visible_runs(self.request.user).filter(thread=self.thread()).select_related("reporter")
        )

    def get(self, request: Request, thread_id: int) -> Response:
        """List the runs that hit a thread's failure, newest first."""
        return self.list(request)
