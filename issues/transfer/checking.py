"""Dejalog's own format, field by field."""

import base64
import hashlib
import json
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any

from django.conf import settings
from rest_framework import serializers

from issues import limits
from issues.actions.attachments import MOST_PER_POST
from issues.actions.threads import title_from
from issues.api.fields import TextField, describe_errors
from issues.errors import RefusalError
from issues.models import Priority, Status
from issues.models.people import NAME_LENGTH
from issues.models.threads import IDENTIFIER_LENGTH, URL_LENGTH, WEB_ADDRESS
from issues.transfer.records import BadRecord, Entry, FileRecord, PostRecord, ThreadRecord

_TIMES = (datetime(1970, 1, 1, tzinfo=UTC), datetime(9000, 1, 1, tzinfo=UTC))


def _line(length: int = IDENTIFIER_LENGTH, default: str | None = "", **options: Any) -> serializers.CharField:
    return serializers.CharField(default=default, allow_blank=True, max_length=length, **options)


def _one_of(choices: list[str], default: str | None) -> serializers.ChoiceField:
    message = f"Use one of {', '.join(choices)}."
    return serializers.ChoiceField(choices, default=default, error_messages={"invalid_choice": message})


class _WithoutNulls(serializers.Serializer[Any]):
    """Other tools write null for "not set"."""

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, dict):
            data = {key: value for key, value in data.items() if value is not None}
        return super().to_internal_value(data)


class _File(_WithoutNulls):
    name = TextField()
    text = TextField(required=False)
    base64 = TextField(required=False)
    path = serializers.CharField(required=False)


class _Post(_WithoutNulls):
    external_id = _line()
    author = _line(NAME_LENGTH)
    text = TextField()
    created_at = serializers.DateTimeField(default=None)
    accepted = serializers.BooleanField(default=False)
    hidden = serializers.BooleanField(default=False)
    attachments = serializers.ListField(child=_File(), default=list, max_length=MOST_PER_POST)

    def validate_created_at(self, time: datetime | None) -> datetime | None:
        if time and not _TIMES[0] <= time < _TIMES[1]:
            raise serializers.ValidationError("This is before 1970, or far in the future.")
        return time


class _Thread(_WithoutNulls):
    source = _line()  # type: ignore[assignment]
    external_id = _line()
    url = _line(URL_LENGTH, validators=[WEB_ADDRESS])
    title = TextField()
    status = _one_of(Status.values, None)
    priority = _one_of(Priority.values, Priority.NORMAL)
    private = serializers.BooleanField(default=False)
    hidden = serializers.BooleanField(default=False)
    labels = serializers.ListField(child=TextField(), default=list)
    assignee = _line(NAME_LENGTH)
    fixed_in = _line()
    duplicate_of = _line()
    duplicate_source = _line(default=None)
    keep = serializers.ListField(child=TextField(), default=list)
    posts = _Post(many=True, allow_empty=False)


def checked(entries: Iterable[Entry | BadRecord], folder: Path | None = None) -> Iterator[ThreadRecord | BadRecord]:
    """`folder` is where the paths of attachments begin, and they cannot leave it."""
    schema = _Thread()  # One for all: building it costs more than using it.
    for entry in entries:
        try:
            yield (
                entry if isinstance(entry, BadRecord) else _record(entry, schema.run_validation(entry.content), folder)
            )
        except serializers.ValidationError as error:
            yield BadRecord(entry.place, describe_errors(error.detail))
        except RefusalError as error:
            yield BadRecord(entry.place, f"{error.field}: {error.detail}")


def _record(entry: Entry, fields: dict[str, Any], folder: Path | None) -> ThreadRecord:
    keep, master_source = fields.pop("keep"), fields.pop("duplicate_source")
    posts = [_post(position, post, keep, folder) for position, post in enumerate(fields["posts"])]
    title, accepted = limits.clean_title(fields["title"], keep=keep), sum(post.accepted for post in posts)
    if not (title or posts[0].text.strip() or posts[0].attachments):
        raise RefusalError("There is neither a title nor a question.", "title")
    if accepted > 1 or posts[0].accepted or posts[0].hidden:
        raise RefusalError("At most one post can be accepted, and not the question. Nor can that be hidden.", "posts")
    if len({post.external_id for post in posts}) < len(posts):
        raise RefusalError("Two posts have the same external_id.", "posts")
    master = fields["source"] if master_source is None else master_source, fields["duplicate_of"]
    cleaned: dict[str, Any] = {
        "title": title or title_from(posts[0].text),
        "title_is_provisional": not title,
        "posts": posts,
        "labels": limits.clean_labels(fields["labels"]),
        "fixed_in": limits.clean_line(fields["fixed_in"], "fixed_in", IDENTIFIER_LENGTH),
        "status": fields["status"] or (Status.RESOLVED if accepted else Status.DUPLICATE if master[1] else Status.OPEN),
        "duplicate_of": master if master[1] else None,
        # An identity for a thread that has none, so that importing a file twice adds nothing.
        "external_id": fields["external_id"] or _digest([title, posts[0].author, posts[0].created_at, posts[0].text]),
    }
    return ThreadRecord(place=entry.place, stamp=entry.stamp or _digest(entry.content), **fields | cleaned)


def _post(position: int, fields: dict[str, Any], keep: list[str], folder: Path | None) -> PostRecord:
    cleaned: dict[str, Any] = {
        "external_id": fields["external_id"] or f"#{position}",
        "text": limits.clean_post(fields["text"], keep=keep),
        "attachments": [_file(file, folder) for file in fields["attachments"]],
    }
    return PostRecord(**fields | cleaned)


def _file(fields: dict[str, str], folder: Path | None) -> FileRecord:
    if len(fields) != 2:
        raise RefusalError("Give each a name, and one of text, base64 and path.", "attachments")
    if "path" in fields:
        path = (folder / fields["path"]).resolve() if folder else None
        if not (folder and path and path.is_relative_to(folder.resolve()) and path.is_file()):
            raise RefusalError(f"There is no file {fields['path']!r} within the import's folder.", "attachments")
        if path.stat().st_size > settings.MAX_ATTACHMENT_BYTES:
            raise limits.file_too_large()
        return FileRecord(fields["name"], lambda: path.open("rb"))
    try:
        data = fields["text"].encode(errors="replace") if "text" in fields else base64.b64decode(fields["base64"])
    except ValueError:
        raise RefusalError(f"{fields['name']!r} is not valid base64.", "attachments") from None
    return FileRecord(fields["name"], partial(BytesIO, data))


def _digest(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, default=str).encode()).hexdigest()[:20]
