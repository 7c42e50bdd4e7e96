from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from issues import access
from issues.api.base import Endpoint
from issues.api.serializers import ThreadSerializer
from kb.lookup import lookup
from kb.search.query import MAX_QUERY_LENGTH, Query
from kb.search.words import LAST_PAGE, PAGE_SIZE, Hit, search


class SearchQuerySerializer(serializers.Serializer[Any]):
    q = serializers.CharField(max_length=MAX_QUERY_LENGTH)
    page = serializers.IntegerField(default=1, min_value=1, max_value=LAST_PAGE)
    space = serializers.CharField(required=False)
    status = serializers.CharField(required=False)
    label = serializers.CharField(required=False)  # type: ignore[assignment]
    toolchain = serializers.CharField(required=False)
    category = serializers.CharField(required=False)
    chip = serializers.CharField(required=False)
    version = serializers.CharField(required=False)
    failure = serializers.CharField(required=False)
    author = serializers.CharField(required=False)


class HitSerializer(serializers.Serializer[Any]):
    thread = ThreadSerializer()
    snippet = serializers.CharField()
    highlights = serializers.ListField(
        child=serializers.ListField(child=serializers.IntegerField())
    )
    missing = serializers.ListField(child=serializers.CharField())
    by_meaning = serializers.BooleanField(source="is_by_meaning")


class HitsSerializer(serializers.Serializer[Any]):
    results = HitSerializer(many=True)
    next = serializers.URLField(allow_null=True)
    partial = HitSerializer(many=True, default=list, help_text="Threads that hold most words.")  # type: ignore[assignment]
    did_you_mean = serializers.CharField(allow_null=True, default=None)


class Search(Endpoint):
    serializer_class = HitsSerializer

    @extend_schema(parameters=[SearchQuerySerializer])
    def get(self, request: Request) -> Response:
        """Find the threads that hold every word of `q`, or that match it if it is a log."""
        parameters = SearchQuerySerializer(data=request.query_params)
        parameters.is_valid(raise_exception=True)
        filters = dict(parameters.validated_data)
        page = filters.pop("page")
        viewer = access.within(request.user, filters.pop("space", None))
        query = Query.parse(filters.pop("q"), viewer, filters)
        if query.is_log:
            hits = _matched(query, viewer) if page == 1 else []
            return self.respond({"results": hits, "next": None})
        found = search(query, viewer, access.visible_to(viewer), page)
        next_url = replace_query_param(request.build_absolute_uri(), "page", page + 1)
        return self.respond(
            {
                "results": [*found.hits, *found.by_meaning],
                "next": next_url if found.has_more else None,
                "partial": found.partial,
                "did_you_mean": found.did_you_mean,
            }
        )


def _matched(query: Query, viewer: access.Viewer) -> list[Hit]:
    found = lookup(viewer, query.text, limit=PAGE_SIZE, where=query.condition, resolved_only=False)
    return [Hit(match.thread, [match.reasons[0].text]) for match in found.matches]
