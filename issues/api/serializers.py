from typing import Any

from rest_framework import serializers

from issues import access
from issues.api.fields import OptionalName, TextField
from issues.models import Event, Notice, Post, Thread
from issues.text.masks import MOST_LISTED


class ThreadSerializer(serializers.ModelSerializer[Thread]):
    url = serializers.SerializerMethodField()
    author = serializers.CharField(source="author.name")
    assignee = serializers.CharField(source="assignee.name", allow_null=True)
    labels: serializers.Field[Any, Any, Any, Any] = serializers.StringRelatedField(many=True)
    external_id = OptionalName()
    duplicate_of = serializers.SerializerMethodField()
    demo = serializers.BooleanField(source="is_demo")

    class Meta:
        model = Thread
        fields = [
            "id",
            "url",
            "title",
            "status",
            "author",
            "assignee",
            "labels",
            "private",
            "accepted_post",
            "fixed_in",
            "duplicate_of",
            "reply_count",
            "source",
            "external_id",
            "demo",
            "created_at",
            "updated_at",
        ]
        read_only_fields = fields

    def get_url(self, thread: Thread) -> str:
        return str(self.context["request"].build_absolute_uri(thread.get_absolute_url()))

    def get_duplicate_of(self, thread: Thread) -> int | None:
        master = access.visible_master(self.context["request"].user, thread)
        return master.pk if master else None


class PostSerializer(serializers.ModelSerializer[Post]):
    author = serializers.CharField(source="author.name")

    class Meta:
        model = Post
        fields = ["id", "author", "text", "created_at"]
        read_only_fields = fields


class EventSerializer(serializers.ModelSerializer[Event]):
    actor = serializers.CharField(source="actor.name", allow_null=True)

    class Meta:
        model = Event
        fields = ["id", "kind", "actor", "post", "reason", "created_at"]
        read_only_fields = fields


class NoticeSerializer(serializers.ModelSerializer[Notice]):
    read = serializers.BooleanField(source="is_read")

    class Meta:
        model = Notice
        fields = ["id", "thread", "fix", "read", "created_at"]
        read_only_fields = fields


class MaskSerializer(serializers.Serializer[Any]):
    id = serializers.CharField()
    kind = serializers.CharField()
    secret = serializers.BooleanField(source="is_secret")
    line = serializers.IntegerField()
    preview = serializers.CharField()


class MasksSerializer(serializers.Serializer[Any]):
    results = MaskSerializer(many=True)
    next = serializers.URLField(allow_null=True)


class DraftSerializer(serializers.Serializer[Any]):
    text = TextField(default="")
    title = TextField(default="")


class MaskChoicesSerializer(serializers.Serializer[Any]):
    keep = serializers.ListField(child=TextField(), default=list, max_length=MOST_LISTED)
    hide = serializers.ListField(child=TextField(), default=list, max_length=MOST_LISTED)


class NewThreadSerializer(DraftSerializer, MaskChoicesSerializer):
    labels = serializers.ListField(child=TextField(), default=list)
    private = serializers.BooleanField(default=False)


class NewPostSerializer(MaskChoicesSerializer):
    text = TextField()


class AcceptSerializer(serializers.Serializer[Any]):
    post = serializers.IntegerField()


class ReopenSerializer(serializers.Serializer[Any]):
    reason = TextField(default="")
