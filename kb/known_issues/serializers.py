from typing import Any

from rest_framework import serializers

from issues.api.fields import OptionalName, TextField
from issues.api.serializers import ThreadSerializer
from issues.models import Space
from kb.access import visible_origin
from kb.known_issues import articles
from kb.models import KnownIssue, KnownIssueRevision


class KnownIssueSerializer(serializers.ModelSerializer[KnownIssue]):
    url = serializers.SerializerMethodField()
    thread = serializers.SerializerMethodField()
    source_url = OptionalName()
    space = serializers.SlugRelatedField[Space](slug_field="slug", read_only=True, allow_null=True)

    class Meta:
        model = KnownIssue
        fields = ["id", "url", *articles.FIELDS, "space", "thread", "source_url", "updated_at"]
        read_only_fields = fields

    def get_url(self, article: KnownIssue) -> str:
        return str(self.context["request"].build_absolute_uri(article.get_absolute_url()))

    def get_thread(self, article: KnownIssue) -> int | None:
        origin = visible_origin(self.context["request"].user, article)
        return origin.pk if origin else None


class HitCountSerializer(serializers.Serializer[Any]):
    threads = serializers.IntegerField()
    runs = serializers.IntegerField()
    complete = serializers.BooleanField(source="is_complete")


class RevisionSerializer(serializers.ModelSerializer[KnownIssueRevision]):
    author = serializers.CharField(source="author.name", allow_null=True)

    class Meta:
        model = KnownIssueRevision
        fields = ["id", "author", "content", "created_at"]
        read_only_fields = fields


class ArticleEditSerializer(serializers.Serializer[Any]):
    title = TextField(required=False)
    symptom = TextField(required=False)
    cause = TextField(required=False)
    fix = TextField(required=False)
    affected = TextField(required=False)
    fixed_in = TextField(required=False)
    rule_kind = serializers.ChoiceField(KnownIssue.RuleKind.choices, required=False)
    rule = TextField(required=False)
    published = serializers.BooleanField(required=False)
    space = TextField(required=False, allow_null=True, help_text="Null for the whole site.")


class NewArticleSerializer(ArticleEditSerializer):
    thread = serializers.IntegerField(required=False)


class RuleSerializer(serializers.Serializer[Any]):
    rule_kind = serializers.ChoiceField(
        KnownIssue.RuleKind.choices, default=KnownIssue.RuleKind.SIGNATURE
    )
    rule = TextField()


class PreviewSerializer(serializers.Serializer[Any]):
    count = serializers.IntegerField()
    threads = ThreadSerializer(many=True)
