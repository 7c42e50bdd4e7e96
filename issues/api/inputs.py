"""What the tracker's routes take."""

from typing import Any

from rest_framework import serializers

from issues.api.fields import IdField, SpaceField, TextField
from issues.models import Priority, Role, Status
from issues.text.masks import MAX_LISTED


def _texts(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=TextField(), **options)


class DraftSerializer(serializers.Serializer[Any]):
    text = TextField(default="")
    title = TextField(default="")


class _PostFields(serializers.Serializer[Any]):
    text = TextField(default="")
    attachments = serializers.ListField(child=IdField(), default=list, max_length=100)
    keep = _texts(default=list, max_length=MAX_LISTED)
    hide = _texts(default=list, max_length=MAX_LISTED)


class NewPostSerializer(_PostFields):
    internal = serializers.BooleanField(default=False, help_text="A note for maintainers alone.")


class NewThreadSerializer(DraftSerializer, _PostFields):
    space = SpaceField()
    labels = _texts(default=list)
    private = serializers.BooleanField(default=False)


class PostEditSerializer(_PostFields):
    text = TextField(required=False)
    version = serializers.IntegerField(required=False)


class ReasonSerializer(serializers.Serializer[Any]):
    reason = TextField(default="")


class SharedChangesSerializer(ReasonSerializer):
    status = serializers.ChoiceField(Status.choices, required=False)
    priority = serializers.ChoiceField(Priority.choices, required=False)
    assignee = TextField(required=False, allow_null=True)
    fixed_in = TextField(required=False)
    duplicate_of = IdField(required=False)
    labels = _texts(required=False)
    add_labels = _texts(required=False)
    remove_labels = _texts(required=False)
    space = TextField(required=False)


class ThreadEditSerializer(SharedChangesSerializer):
    title = TextField(required=False)
    private = serializers.BooleanField(required=False)
    share_with = _texts(required=False)
    stop_sharing_with = _texts(required=False)


class BulkEditSerializer(SharedChangesSerializer):
    threads = serializers.ListField(child=IdField())


class AcceptSerializer(serializers.Serializer[Any]):
    post = serializers.IntegerField()


class HideSerializer(ReasonSerializer):
    hidden = serializers.BooleanField(default=True)


class SplitSerializer(serializers.Serializer[Any]):
    title = TextField(default="")


class PurgeSerializer(serializers.Serializer[Any]):
    secret = TextField()


class ReleaseSerializer(serializers.Serializer[Any]):
    version = TextField()
    space = SpaceField()


class AccountLinkSerializer(serializers.Serializer[Any]):
    account = TextField(help_text="A user name.")


class UploadSerializer(serializers.Serializer[Any]):
    file = serializers.FileField(allow_empty_file=True)


class ReadSerializer(serializers.Serializer[Any]):
    thread = IdField(required=False)


class PersonEditSerializer(serializers.Serializer[Any]):
    role = serializers.ChoiceField(Role.choices, required=False)
    active = serializers.BooleanField(required=False, source="is_active")


class PictureEditSerializer(serializers.Serializer[Any]):
    recognized_text = TextField()
