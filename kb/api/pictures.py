"""A screenshot as the whole body of a request."""

from collections.abc import Mapping
from io import BytesIO
from typing import IO, Any

from issues.api.parsers import RawFileParser
from issues.attachments.intake import image_type
from kb.pictures.reading import look_at

PICTURE_BODIES = dict.fromkeys(("image/png", "image/jpeg", "image/webp"), bytes)


class Recognised(dict[str, str]):
    """A parsed body whose text was read from a picture."""


class FileOrPictureParser(RawFileParser):
    def parse(
        self,
        stream: IO[Any],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> dict[str, str]:
        data = stream.read()
        if self.media_type == RawFileParser.media_type and not image_type(data):
            return super().parse(BytesIO(data), media_type, parser_context)
        return Recognised(text=look_at((parser_context or {})["request"], BytesIO(data)))


class PictureParser(FileOrPictureParser):
    media_type = "image/*"
