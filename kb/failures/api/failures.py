from typing import Any

from django.db.models import prefetch_related_objects
from drf_spectacular.utils import extend_schema, extend_schema_serializer
from rest_framework import serializers
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from issues import access
from issues.api.base import Endpoint
from issues.api.fields import IdField, OptionalName, TextField
from issues.api.pagination import InGivenOrder
from kb.access import visible_failure
from kb.failures import curating
from kb.failures.listing import FailureQuerySerializer, failure_ids
from kb.failures.sightings import Sightings
from kb.failures.summaries import State, Summary, details_of, details_of_one
from kb.fixes.api import FixSerializer
from kb.models import FailureGroup

MAX_SPLIT_AT_ONCE = 1_000


class FailureSummarySerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(source="group.pk")
    url = serializers.SerializerMethodField()
    title = serializers.CharField()
    state = serializers.ChoiceField(State.choices)
    symptom = serializers.BooleanField(source="group.is_symptom")
    threads = serializers.IntegerField()
    people = serializers.IntegerField()
    runs = serializers.IntegerField()
    first_seen = serializers.DateTimeField()
    last_seen = serializers.DateTimeField()
    fixed_in = OptionalName()

    def get_url(self, failure: Summary) -> str:
        return str(self.context["request"].build_absolute_uri(failure.group.get_absolute_url()))


@extend_schema_serializer(component_name="FailureGroup")
class FailureSerializer(FailureSummarySerializer):
    fix = FixSerializer(allow_null=True)
    environments = serializers.DictField(
        child=serializers.DictField(child=serializers.IntegerField())
    )


class FailureEditSerializer(serializers.Serializer[Any]):
    title = TextField(required=False)
    symptom = serializers.BooleanField(required=False)


class FailureMergeSerializer(serializers.Serializer[Any]):
    failure = IdField()


class FailureSplitSerializer(serializers.Serializer[Any]):
    threads = serializers.ListField(child=IdField(), max_length=MAX_SPLIT_AT_ONCE)


class FailureList(ListModelMixin, Endpoint):
    serializer_class = FailureSerializer
    pagination_class = InGivenOrder
    queryset = FailureGroup.objects.none()  # For the schema.

    @extend_schema(parameters=[FailureQuerySerializer])
    def get(self, request: Request) -> Response:
        """List failures. Every count covers what the caller may see."""
        query = FailureQuerySerializer(data=request.query_params)
        query.is_valid(raise_exception=True)
        filters = dict(query.validated_data)
        viewer = access.within(request.user, filters.pop("space", None))
        ids = self.paginate_queryset(failure_ids(viewer, **filters)) or []
        failures = details_of(ids, Sightings.visible_to(viewer))
        prefetch_related_objects([one.fix.post for one in failures if one.fix], "attachments")
        return self.get_paginated_response(self.get_serializer(failures, many=True).data)


class FailureEndpoint(Endpoint):
    serializer_class = FailureSerializer

    def failure(self) -> FailureGroup:
        return visible_failure(self.request.user, self.kwargs["pk"])

    def respond_with(self, failure: FailureGroup) -> Response:
        return self.respond(details_of_one(failure, Sightings.visible_to(self.request.user)))


class FailureDetail(FailureEndpoint):
    def get(self, request: Request, pk: int) -> Response:
        """Read a failure. The id of a merged one gives the failure that took it in."""
        return self.respond_with(self.failure())

    @extend_schema(request=FailureEditSerializer)
    def patch(self, request: Request, pk: int) -> Response:
        """Rename a failure, or say whether it is a symptom. For maintainers."""
        failure = self.failure()
        changes = self.validated(FailureEditSerializer)
        return self.respond_with(curating.describe_failure(self.user, failure, **changes))


class Merge(FailureEndpoint):
    @extend_schema(request=FailureMergeSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Take the threads of another failure into this one. For maintainers."""
        failure = self.failure()
        other_id = self.validated(FailureMergeSerializer)["failure"]
        return self.respond_with(curating.merge(self.user, failure, other_id))


class Split(FailureEndpoint):
    @extend_schema(request=FailureSplitSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Move some of a failure's threads to a new failure, which is returned. For maintainers."""
        failure = self.failure()
        thread_ids = self.validated(FailureSplitSerializer)["threads"]
        return self.respond_with(curating.split(self.user, failure, thread_ids))
