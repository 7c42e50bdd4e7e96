import re
from collections.abc import Mapping
from io import BytesIO
from itertools import islice
from typing import IO, Any

from django.utils.translation import gettext as _
from rest_framework.exceptions import ParseError
from rest_framework.parsers import BaseParser, JSONParser

from issues.errors import RefusalError
from issues.text.intake import NotTextError, decode

# Each value takes many times its bytes once parsed, so they are counted first.
_MOST_PIECES = 50_000
_PIECES = re.compile(rb'"(?:[^"\\]++|\\.)*+"?|[,\[{]', re.DOTALL)


class ShallowJSONParser(JSONParser):
    def parse(self, stream: IO[Any], media_type: str | None = None, parser_context: Any = None) -> Any:
        data = stream.read()
        if len(data) > _MOST_PIECES and next(islice(_PIECES.finditer(data), _MOST_PIECES, None), None):
            raise ParseError(_("The JSON holds too many values."))
        try:
            return super().parse(BytesIO(data), media_type, parser_context)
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
