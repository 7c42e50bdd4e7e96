"""What the tracker's routes give."""

from typing import Any

from django.urls import reverse
from drf_spectacular.utils import extend_schema_serializer
from rest_framework import serializers

from issues import access
from issues.api.fields import OptionalName
from issues.api.nesting import OftenNested
from issues.models import Attachment, Event, Notification, Post, PostRevision, Role, Thread, User

Output = serializers.BaseSerializer[Any]


class ThreadSerializer(OftenNested[Thread]):
    url = serializers.SerializerMethodField()
    author = serializers.CharField(source="author.name")
    assignee = serializers.CharField(source="assignee.name", allow_null=True)
    space = serializers.CharField(source="space.slug")
    labels = serializers.ListField(child=serializers.CharField(), source="label_names")
    affected = serializers.IntegerField(source="affected_count")
    external_id = OptionalName()
    source_url = OptionalName()
    duplicate_of = serializers.SerializerMethodField()
    closed_without_fix = serializers.BooleanField(source="is_closed_without_fix")
    demo = serializers.BooleanField(source="is_demo")

    class Meta:
        model = Thread
        fields = [
            "id",
            "url",
            "title",
            "status",
            "space",
            "author",
            "assignee",
            "labels",
            "priority",
            "private",
            "hidden",
            "affected",
            "accepted_post",
            "closed_without_fix",
            "fixed_in",
            "duplicate_of",
            "reply_count",
            "source",
            "external_id",
            "source_url",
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


class ThreadsSerializer(serializers.Serializer[Any]):
    results = ThreadSerializer(many=True)
    next = serializers.URLField(allow_null=True)


class AttachmentSerializer(OftenNested[Attachment]):
    url = serializers.SerializerMethodField()
    scanned = serializers.BooleanField(source="is_scanned")
    recognized_text = serializers.CharField(allow_null=True, help_text="Of a picture, once read.")

    class Meta:
        model = Attachment
        fields = ["id", "url", "name", "kind", "size", "scanned", "recognized_text", "shows_secret"]
        read_only_fields = fields

    def get_url(self, attachment: Attachment) -> str:
        return str(
            self.context["request"].build_absolute_uri(
                reverse("attachment-content", args=[attachment.pk])
            )
        )


class PostSerializer(OftenNested[Post]):
    author = serializers.CharField(source="author.name")
    attachments = AttachmentSerializer(many=True)

    class Meta:
        model = Post
        fields = [
            "id",
            "author",
            "text",
            "attachments",
            "hidden",
            "internal",
            "version",
            "created_at",
            "edited_at",
        ]
        read_only_fields = fields

    def to_representation(self, post: Post) -> dict[str, Any]:
        withheld = (
            {}
            if access.can_read(self.context["request"].user, post)
            else {"text": "", "attachments": []}
        )
        return super().to_representation(post) | withheld


class PostRevisionSerializer(serializers.ModelSerializer[PostRevision]):
    replaced_by = serializers.CharField(source="replaced_by.name")

    class Meta:
        model = PostRevision
        fields = ["version", "text", "replaced_by", "replaced_at"]
        read_only_fields = fields


class EventSerializer(serializers.ModelSerializer[Event]):
    actor = serializers.CharField(source="actor.name", allow_null=True)

    class Meta:
        model = Event
        fields = [
            "id",
            "kind",
            "actor",
            "post",
            "other",
            "field",
            "old",
            "new",
            "reason",
            "created_at",
        ]
        read_only_fields = fields


@extend_schema_serializer(component_name="Notice")
class NotificationSerializer(serializers.ModelSerializer[Notification]):
    actor = serializers.CharField(source="actor.name", allow_null=True)
    read = serializers.BooleanField(source="is_read")

    class Meta:
        model = Notification
        fields = ["id", "kind", "text", "thread", "post", "other", "actor", "read", "created_at"]
        read_only_fields = fields


class SubscriptionSerializer(serializers.Serializer[Any]):
    watching = serializers.BooleanField(source="is_watching", required=False)
    affected = serializers.BooleanField(source="is_affected", required=False)


class PersonSerializer(serializers.ModelSerializer[User]):
    name = serializers.CharField()
    active = serializers.BooleanField(source="is_active")

    class Meta:
        model = User
        fields = ["id", "name", "role", "active", "created_at"]
        read_only_fields = fields


class InvitationSerializer(serializers.Serializer[Any]):
    role = serializers.ChoiceField(Role.choices, default=Role.MEMBER)
    url = serializers.URLField(read_only=True)


class OpenInvitationSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    role = serializers.ChoiceField(Role.choices)
    inviter = serializers.CharField(source="inviter.name", allow_null=True)
    expires_at = serializers.DateTimeField()


class NamedPersonSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()


class ImportedPersonSerializer(NamedPersonSerializer):
    id = serializers.IntegerField()

    def get_fields(self) -> dict[str, serializers.Field[Any, Any, Any, Any]]:
        # Declared in the class, it would hide the serializer's own `source`.
        return super().get_fields() | {"source": serializers.CharField(allow_null=True)}


class MaskSerializer(serializers.Serializer[Any]):
    id = serializers.CharField()
    kind = serializers.CharField()
    secret = serializers.BooleanField(source="is_secret")
    line = serializers.IntegerField()
    preview = serializers.CharField()


class MasksSerializer(serializers.Serializer[Any]):
    results = MaskSerializer(many=True)
    next = serializers.URLField(allow_null=True)
