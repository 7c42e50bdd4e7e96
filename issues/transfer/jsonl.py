"""Read Dejalog's own format: JSON Lines, plain or gzip, one thread a line."""

import codecs
import gzip
import hashlib
import json
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rest_framework import serializers

from issues import limits
from issues.api.fields import TextField, describe_errors
from issues.errors import RefusalError
from issues.models import Status
from issues.models.people import NAME_LENGTH
from issues.models.threads import IDENTIFIER_LENGTH
from issues.transfer.records import BadRecord, PostRecord, ThreadRecord

_GZIP_MARK = b"\x1f\x8b"


def _optional_line(length: int = IDENTIFIER_LENGTH) -> serializers.CharField:
    return serializers.CharField(default="", allow_blank=True, max_length=length)


class _WithoutNulls(serializers.Serializer[Any]):
    """Other tools write null for "not set"."""

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, dict):
            data = {key: value for key, value in data.items() if value is not None}
        return super().to_internal_value(data)


class _Post(_WithoutNulls):
    external_id = _optional_line()
    author = _optional_line(NAME_LENGTH)
    text = TextField()
    created_at = serializers.DateTimeField(default=None)
    accepted = serializers.BooleanField(default=False)
    attachments = serializers.ListField(
        required=False, max_length=0, error_messages={"max_length": "This version cannot store attachments."}
    )


class _Thread(_WithoutNulls):
    source = _optional_line()  # type: ignore[assignment]
    external_id = _optional_line()
    title = TextField()
    status = serializers.ChoiceField(
        Status.values, default=None, error_messages={"invalid_choice": f"Use one of {', '.join(Status.values)}."}
    )
    private = serializers.BooleanField(default=False)
    labels = serializers.ListField(child=TextField(), default=list)
    assignee = _optional_line(NAME_LENGTH)
    fixed_in = _optional_line()
    duplicate_of = _optional_line()
    posts = _Post(many=True, allow_empty=False)


def read(path: Path) -> Iterator[ThreadRecord | BadRecord]:
    with path.open("rb") as file:
        start = file.peek(2)[:2]
        if start in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
            yield BadRecord(1, "The file is UTF-16. Save it as UTF-8.")
            return
        number = 0
        try:
            for number, line in enumerate(gzip.open(file) if start == _GZIP_MARK else file, start=1):  # noqa: SIM115
                if line.removeprefix(codecs.BOM_UTF8).strip():
                    yield _parse(line, number)
        except (EOFError, gzip.BadGzipFile, zlib.error):
            yield BadRecord(number + 1, "The gzip file is damaged or cut off here.")


def _parse(line: bytes, number: int) -> ThreadRecord | BadRecord:
    try:
        content = json.loads(line.decode("utf-8-sig"))
    except UnicodeDecodeError:
        return BadRecord(number, "This is not UTF-8. Save the file as UTF-8.")
    except (ValueError, RecursionError) as error:
        return BadRecord(number, f"This is not one JSON object: {error}")
    if not isinstance(content, dict):
        return BadRecord(number, "Each line must be one JSON object, holding one thread.")
    serializer = _Thread(data=content)
    if not serializer.is_valid():
        return BadRecord(number, describe_errors(serializer.errors))
    try:
        return _record(serializer.validated_data)
    except RefusalError as error:
        return BadRecord(number, f"{error.field}: {error.detail}")


def _record(fields: dict[str, Any]) -> ThreadRecord:
    posts = [
        PostRecord(
            external_id=post["external_id"] or f"#{position}",
            author=post["author"],
            text=limits.clean_post(post["text"]),
            created_at=post["created_at"],
            accepted=post["accepted"],
        )
        for position, post in enumerate(fields["posts"])
    ]
    title = limits.clean_title(fields["title"])
    accepted = sum(post.accepted for post in posts)
    if not title:
        raise RefusalError("This field may not be blank.", "title")
    if accepted > 1 or posts[0].accepted:
        raise RefusalError("At most one post can be accepted, and not the question.", "posts")
    if len({post.external_id for post in posts}) < len(posts):
        raise RefusalError("Two posts have the same external_id.", "posts")
    cleaned: dict[str, Any] = {
        "title": title,
        "posts": posts,
        "labels": limits.clean_labels(fields["labels"]),
        "status": fields["status"] or (Status.RESOLVED if accepted else Status.OPEN),
        "external_id": fields["external_id"] or _fingerprint(title, posts[0]),
    }
    return ThreadRecord(**(fields | cleaned))


def _fingerprint(title: str, question: PostRecord) -> str:
    """An identity for a thread that has none, so that importing a file twice adds nothing."""
    asked = question.created_at.timestamp() if question.created_at else None
    content = json.dumps([title, question.author, asked, question.text])
    return hashlib.sha256(content.encode()).hexdigest()[:20]
