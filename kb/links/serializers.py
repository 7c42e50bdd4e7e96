"""Analyses and matches, as the API gives them."""

from typing import Any

from django.db.models import prefetch_related_objects
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema_serializer
from rest_framework import serializers

from issues.api.fields import IdField, OptionalName, TextField
from issues.api.serializers import PostSerializer, ThreadSerializer
from kb.analysis import Category
from kb.fixes.api import FixSerializer
from kb.known_issues.serializers import KnownIssueSerializer
from kb.links.freshness import State
from kb.matching.verdicts import Verdict
from kb.models import Feedback

_CATEGORIES = [category.value for category in Category]


class QuoteSerializer(serializers.Serializer[Any]):
    line = serializers.IntegerField()
    text = serializers.CharField()


class CauseSerializer(QuoteSerializer):
    column = serializers.IntegerField()
    member = OptionalName()
    member_line = serializers.IntegerField(allow_null=True)
    codes = serializers.ListField(child=serializers.CharField())
    confidence = serializers.FloatField()
    category = serializers.ChoiceField(_CATEGORIES)
    operator = OptionalName()
    repeats = serializers.IntegerField()
    signature = serializers.CharField()
    wrappers = QuoteSerializer(many=True)
    test = serializers.CharField(allow_null=True, help_text="The first test that failed of it.")
    tests = serializers.ListField(child=serializers.CharField())

    def get_fields(self) -> dict[str, serializers.Field[Any, Any, Any, Any]]:
        # Declared in the class, it would hide the serializer's own `context`.
        return super().get_fields() | {"context": QuoteSerializer(many=True)}


class AnalysisSerializer(serializers.Serializer[Any]):
    version = serializers.CharField()
    title = serializers.CharField()
    toolchain = OptionalName()
    category = serializers.ChoiceField(_CATEGORIES)
    environment = serializers.DictField(child=serializers.CharField())
    cut_off = serializers.BooleanField(source="is_cut_off")
    causes = CauseSerializer(many=True)
    recognized_text = serializers.CharField(
        allow_null=True, default=None, help_text="Of a picture."
    )


@extend_schema_serializer(component_name="Failure")
class StoredCauseSerializer(CauseSerializer):
    post = serializers.IntegerField(source="post_id")
    attachment = serializers.IntegerField(source="attachment_id", allow_null=True)
    marked = serializers.BooleanField(source="is_marked")


class DiagnosisSerializer(AnalysisSerializer):
    version = serializers.CharField(source="analyzer_version")
    title = serializers.CharField(source="thread.title")
    causes = StoredCauseSerializer(source="thread.causes", many=True)


class ThreadAnalysisSerializer(serializers.Serializer[Any]):
    state = serializers.ChoiceField(State.values)
    analysis = DiagnosisSerializer(allow_null=True)


class PlaceSerializer(serializers.Serializer[Any]):
    post = serializers.IntegerField()
    attachment = IdField(required=False, allow_null=True)
    line = serializers.IntegerField()


class CorrectionSerializer(serializers.Serializer[Any]):
    cause = PlaceSerializer(required=False, allow_null=True)
    category = serializers.ChoiceField(_CATEGORIES, required=False, allow_null=True)
    environment = serializers.DictField(child=TextField(allow_null=True), required=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if not attrs:
            raise serializers.ValidationError(_("Send a cause, a category or an environment."))
        return attrs


class ReasonSerializer(serializers.Serializer[Any]):
    kind = serializers.CharField()
    text = serializers.CharField()
    theirs = OptionalName()
    yours = OptionalName()


class TallySerializer(serializers.Serializer[Any]):
    worked = serializers.IntegerField()
    failed = serializers.IntegerField()


@extend_schema_serializer(component_name="Opinion")
class FeedbackSerializer(serializers.Serializer[Any]):
    thread = serializers.IntegerField()
    kind = serializers.ChoiceField(
        Feedback.Kind.choices, default=Feedback.Kind.LINKED, allow_null=True
    )


class _MatchList(serializers.ListSerializer[Any]):
    def to_representation(self, matches: Any) -> list[Any]:
        prefetch_related_objects([match.fix.post for match in matches if match.fix], "attachments")
        return super().to_representation(matches)


class MatchSerializer(serializers.Serializer[Any]):
    thread = ThreadSerializer()
    score = serializers.FloatField()
    verdict = serializers.ChoiceField([verdict.value for verdict in Verdict])
    probability = serializers.FloatField(help_text="From 0 to 1, that the cause is the same.")
    reasons = ReasonSerializer(many=True)
    answer = PostSerializer(allow_null=True)
    fix = FixSerializer(allow_null=True)
    feedback = TallySerializer()

    class Meta:
        list_serializer_class = _MatchList


class LinksSerializer(serializers.Serializer[Any]):
    state = serializers.ChoiceField(State.values)
    known_issues = KnownIssueSerializer(many=True)
    results = MatchSerializer(many=True)
    closest = MatchSerializer(many=True)
    also_open = ThreadSerializer(many=True)
    dismissed = MatchSerializer(many=True)
    master = ThreadSerializer(allow_null=True)
    master_fix = FixSerializer(allow_null=True)
    duplicates = ThreadSerializer(many=True)
    next = serializers.URLField(allow_null=True)
