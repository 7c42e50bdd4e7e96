from collections.abc import Iterator
from typing import Any

from django.utils.translation import gettext_lazy as _
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers


@extend_schema_field(str)
class TextField(serializers.Field[str, Any, str, Any]):
    """A string exactly as sent. CharField would trim it, which moves lines, and refuse NUL."""

    default_error_messages = {"invalid": _("This must be a string.")}

    def to_internal_value(self, data: Any) -> str:
        if not isinstance(data, str):
            self.fail("invalid")
        return data

    def to_representation(self, value: str) -> str:
        return value


class IdField(serializers.IntegerField):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(min_value=0, max_value=2**63 - 1, **kwargs)


class SpaceField(serializers.CharField):
    """A space's slug, which may be left out."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(default="", allow_blank=True, allow_null=True, **kwargs)


class OptionalName(serializers.CharField):
    """Stored as an empty string, and given as null."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(allow_null=True, **kwargs)

    def to_representation(self, value: str) -> Any:
        return value or None


def flatten_errors(errors: Any) -> dict[str, list[str]]:
    """Nested validation errors as {"posts.0.text": [messages]}."""
    flat: dict[str, list[str]] = {}
    for path, message in _walk(errors, ()):
        flat.setdefault(".".join(path), []).append(message)
    return flat


def describe_errors(errors: Any) -> str:
    flat = flatten_errors(errors).items()
    return " ".join(
        f"{path}: {message}" if path else message for path, messages in flat for message in messages
    )


def _walk(errors: Any, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], str]]:
    if isinstance(errors, dict):
        for key, inner in errors.items():
            yield from _walk(inner, path if key == "non_field_errors" else (*path, str(key)))
    elif isinstance(errors, list):
        for index, inner in enumerate(errors):
            yield from _walk(inner, path if isinstance(inner, str) else (*path, str(index)))
    else:
        yield path, str(errors)
