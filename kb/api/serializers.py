from typing import Any

from django.utils.translation import gettext as _
from rest_framework import serializers

from issues.api.fields import TextField
from issues.api.serializers import PostSerializer, ThreadSerializer
from kb.analysis import Category
from kb.linking import State
from kb.matching.search import LAST_PAGE, LONGEST_QUERY
from kb.models import Verdict

_LARGEST_ID = 2**63 - 1


class CauseSerializer(serializers.Serializer[Any]):
    line = serializers.IntegerField()
    column = serializers.IntegerField()
    text = serializers.CharField()
    codes = serializers.ListField(child=serializers.CharField())
    confidence = serializers.FloatField()


class AnalysisSerializer(serializers.Serializer[Any]):
    toolchain = serializers.CharField(allow_null=True)
    category = serializers.ChoiceField([category.value for category in Category])
    environment = serializers.DictField(child=serializers.CharField())
    causes = CauseSerializer(many=True)


class ReasonSerializer(serializers.Serializer[Any]):
    kind = serializers.CharField()
    text = serializers.CharField()


class MatchSerializer(serializers.Serializer[Any]):
    thread = ThreadSerializer()
    score = serializers.FloatField()
    verdict = serializers.ChoiceField(Verdict.values)
    reasons = ReasonSerializer(many=True)
    answer = PostSerializer(allow_null=True)


class LinksSerializer(serializers.Serializer[Any]):
    state = serializers.ChoiceField(State.values)
    results = MatchSerializer(many=True)
    next = serializers.URLField(allow_null=True)


class MatchesSerializer(serializers.Serializer[Any]):
    analysis = AnalysisSerializer()
    matches = MatchSerializer(many=True)
    known_issues = serializers.ListField(child=serializers.DictField(), default=list)


class HitSerializer(serializers.Serializer[Any]):
    thread = ThreadSerializer()
    snippet = serializers.CharField()


class HitsSerializer(serializers.Serializer[Any]):
    results = HitSerializer(many=True)
    next = serializers.URLField(allow_null=True)


class ReportSerializer(serializers.Serializer[Any]):
    text = TextField(default="")
    title = TextField(default="")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if not attrs["text"].strip() and not attrs["title"].strip():
            raise serializers.ValidationError({"text": _("Send a text or a title.")})
        return attrs


class MatchQuerySerializer(ReportSerializer):
    limit = serializers.IntegerField(default=5, min_value=1, max_value=100)
    status = serializers.ChoiceField(["resolved", "any"], default="resolved")
    before = serializers.DateTimeField(default=None, allow_null=True)
    exclude = serializers.ListField(
        child=serializers.IntegerField(min_value=0, max_value=_LARGEST_ID), default=list, max_length=10_000
    )


class SearchQuerySerializer(serializers.Serializer[Any]):
    q = serializers.CharField(max_length=LONGEST_QUERY)
    page = serializers.IntegerField(default=1, min_value=1, max_value=LAST_PAGE)
