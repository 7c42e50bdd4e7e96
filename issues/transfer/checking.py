"""Dejalog's own format, field by field."""

import base64
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any

from django.conf import settings
from rest_framework import serializers

from issues import limits
from issues.actions.attachments import MAX_PER_POST
from issues.actions.threads import title_from
from issues.api.fields import TextField, describe_errors
from issues.errors import RefusalError
from issues.models import Colour, Priority, Status
from issues.models.people import NAME_LENGTH
from issues.models.threads import IDENTIFIER_LENGTH, WEB_ADDRESS
from issues.transfer.records import (
    BadRecord,
    Entry,
    FileRecord,
    PostRecord,
    Remark,
    ThreadRecord,
    digest,
)
from issues.transfer.shortening import Shortener

_TIMES = (datetime(1970, 1, 1, tzinfo=UTC), datetime(9000, 1, 1, tzinfo=UTC))


def _line(**options: Any) -> serializers.CharField:
    """Make a field for a line of any length, which is shortened later."""
    return serializers.CharField(default="", allow_blank=True, **options)


def _identifier(default: str | None = "") -> serializers.CharField:
    return serializers.CharField(default=default, allow_blank=True, max_length=IDENTIFIER_LENGTH)


def _one_of(choices: list[str], default: str | None) -> serializers.ChoiceField:
    message = f"Use one of {', '.join(choices)}."
    return serializers.ChoiceField(
        choices, default=default, error_messages={"invalid_choice": message}
    )


class _WithoutNulls(serializers.Serializer[Any]):
    """Treats null as not set, which is what other tools mean by it."""

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, dict):
            data = {key: value for key, value in data.items() if value is not None}
        return super().to_internal_value(data)


class _File(_WithoutNulls):
    name = TextField()
    text = TextField(required=False)
    base64 = TextField(required=False)
    path = TextField(required=False)  # CharField would refuse a name that is not in UTF-8.


class _Post(_WithoutNulls):
    external_id = _identifier()
    author = _line()
    text = TextField()
    created_at = serializers.DateTimeField(default=None)
    accepted = serializers.BooleanField(default=False)
    hidden = serializers.BooleanField(default=False)
    internal = serializers.BooleanField(default=False)
    ruled_out = serializers.BooleanField(default=False)
    attachments = serializers.ListField(child=_File(), default=list, max_length=MAX_PER_POST)

    def validate_created_at(self, time: datetime | None) -> datetime | None:
        if time and not _TIMES[0] <= time < _TIMES[1]:
            raise serializers.ValidationError("This is before 1970, or far in the future.")
        return time


class _Label(_WithoutNulls):
    name = TextField()
    colour = _one_of(Colour.values, Colour.GREY)
    description = TextField(default="")


class _SpaceSettings(_WithoutNulls):
    name = TextField(required=False)
    description = TextField(default="")
    template = TextField(default="")
    private = serializers.BooleanField(default=False)
    members_add_labels = serializers.BooleanField(default=True)
    labels = serializers.ListField(child=_Label(), default=list, max_length=1_000)


class _Thread(_WithoutNulls):
    source = _identifier()  # type: ignore[assignment]
    external_id = _identifier()
    url = _line(validators=[WEB_ADDRESS])
    title = TextField()
    status = _one_of(Status.values, None)
    priority = _one_of(Priority.values, Priority.NORMAL)
    private = serializers.BooleanField(default=False)
    hidden = serializers.BooleanField(default=False)
    space = _identifier()
    space_settings = _SpaceSettings(default=None)
    labels = serializers.ListField(child=TextField(), default=list)
    assignee = _line()
    fixed = serializers.BooleanField(default=False)
    answered_in_question = serializers.BooleanField(default=False)
    fixed_in = _line()
    duplicate_of = _identifier()
    duplicate_source = _identifier(default=None)
    keep = serializers.ListField(child=TextField(), default=list)
    posts = _Post(many=True, allow_empty=False)


def checked(
    entries: Iterable[Entry | Remark], folder: Path | None = None
) -> Iterator[ThreadRecord | Remark]:
    """Validate entries into records. Attachments' paths start at `folder` and cannot leave it."""
    schema = _Thread()  # One for all: building it costs more than using it.
    for entry in entries:
        if not isinstance(entry, Entry):
            yield entry
            continue
        try:
            yield _record(entry, schema.run_validation(entry.content), folder)
        except serializers.ValidationError as error:
            yield BadRecord(entry.place, describe_errors(error.detail))
        except RefusalError as error:
            yield BadRecord(entry.place, f"{error.field}: {error.detail}")


def _record(entry: Entry, fields: dict[str, Any], folder: Path | None) -> ThreadRecord:
    texts = [post["text"] for post in fields["posts"]]
    shortener = Shortener(
        limits.masker_for(texts, [fields["title"], *fields["labels"]], keep=fields["keep"])
    )
    title = shortener.line("title", fields["title"], settings.MAX_TITLE_CHARACTERS)
    posts = [
        _post(position, post, shortener, folder) for position, post in enumerate(fields["posts"])
    ]
    _check_posts(title, posts)
    question = posts[0]
    url = shortener.url(fields["url"])
    labels = shortener.labels(fields["labels"])
    assignee = shortener.person(fields["assignee"], NAME_LENGTH)
    fixed_in = shortener.line("fix version", fields["fixed_in"], IDENTIFIER_LENGTH)
    master_source = (
        fields["source"] if fields["duplicate_source"] is None else fields["duplicate_source"]
    )
    return ThreadRecord(
        place=entry.place,
        stamp=entry.stamp or digest(entry.content),
        source=fields["source"],
        # An identity for a thread that has none, so that importing a file twice adds nothing.
        external_id=fields["external_id"]
        or digest([title, question.author, question.created_at, question.text]),
        url=url,
        title=title or title_from(question.text),
        title_is_provisional=not title,
        status=fields["status"] or _default_status(posts, fields["duplicate_of"]),
        priority=fields["priority"],
        labels=labels,
        private=fields["private"],
        hidden=fields["hidden"],
        space=fields["space"],
        space_settings=fields["space_settings"],
        assignee=assignee,
        fixed=fields["fixed"],
        answered_in_question=fields["answered_in_question"]
        and not any(post.accepted for post in posts),
        fixed_in=fixed_in,
        duplicate_of=(master_source, fields["duplicate_of"]) if fields["duplicate_of"] else None,
        posts=[shortener.with_full_texts(question), *posts[1:]],
        origin=entry.origin,
        withheld=entry.withheld,
        file_links=entry.file_links,
        warnings=(*entry.warnings, *shortener.warnings),
    )


def _check_posts(title: str, posts: list[PostRecord]) -> None:
    question = posts[0]
    if not (title or question.text.strip() or question.attachments):
        raise RefusalError("There is neither a title nor a question.", "title")
    if sum(post.accepted for post in posts) > 1 or question.accepted or question.hidden:
        raise RefusalError(
            "At most one post can be accepted, and not the question. Nor can that be hidden.",
            "posts",
        )
    if question.internal:
        raise RefusalError("The question cannot be an internal note.", "posts")
    if len({post.external_id for post in posts}) < len(posts):
        raise RefusalError("Two posts have the same external_id.", "posts")


def _default_status(posts: list[PostRecord], master: str) -> str:
    if any(post.accepted for post in posts):
        return Status.RESOLVED
    return Status.DUPLICATE if master else Status.OPEN


def _post(
    position: int, fields: dict[str, Any], shortener: Shortener, folder: Path | None
) -> PostRecord:
    cleaned: dict[str, Any] = {
        "external_id": fields["external_id"] or f"#{position}",
        "author": shortener.person(fields["author"], NAME_LENGTH),
        "text": limits.clean_post(fields["text"], shortener.masker),
        "attachments": [_file(file, folder) for file in fields["attachments"]],
    }
    return PostRecord(**fields | cleaned)


def _file(fields: dict[str, str], folder: Path | None) -> FileRecord:
    if len(fields) != 2:
        raise RefusalError("Give each a name, and one of text, base64 and path.", "attachments")
    if "path" in fields:
        path = None
        with suppress(ValueError):  # No file's name holds NUL.
            path = (folder / fields["path"]).resolve() if folder else None
        if not (folder and path and path.is_relative_to(folder.resolve()) and path.is_file()):
            raise RefusalError(
                f"There is no file {fields['path']!r} within the import's folder.", "attachments"
            )
        if path.stat().st_size > settings.MAX_ATTACHMENT_BYTES:
            raise limits.file_too_large()
        return FileRecord(fields["name"], lambda: path.open("rb"))
    try:
        data = (
            fields["text"].encode(errors="replace")
            if "text" in fields
            else base64.b64decode(fields["base64"])
        )
    except ValueError:
        raise RefusalError(f"{fields['name']!r} is not valid base64.", "attachments") from None
    return FileRecord(fields["name"], partial(BytesIO, data))
