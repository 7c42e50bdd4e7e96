from collections.abc import Mapping
from typing import IO, Any

from django.utils.translation import gettext as _
from rest_framework.exceptions import ParseError
from rest_framework.parsers import BaseParser, JSONParser

from issues.errors import RefusalError
from issues.text.intake import NotTextError, decode


class ShallowJSONParser(JSONParser):
    def parse(self, stream: IO[Any], media_type: str | None = None, parser_context: Any = None) -> Any:
        try:
            return super().parse(stream, media_type, parser_context)
        except RecursionError:
            raise ParseError(_("The JSON is nested too deeply.")) from None


class RawTextParser(BaseParser):
    """A log as the whole body. Its bytes decide the encoding, since tools rarely declare the true one."""

    media_type = "text/plain"

    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> dict[str, str]:
        try:
            return {"text": decode(stream.read())}
        except NotTextError:
            raise RefusalError(_("This is a binary file, not text. Unpack it if it is an archive."), "text") from None
