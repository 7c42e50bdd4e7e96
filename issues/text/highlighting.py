"""Colour the code in a fence that names its language."""

import re
from functools import cache

from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name

# Lexers are regular expressions, and some are slow on long or odd input.
_MAX_CHARACTERS = 4_000
_MAX_LINE_LENGTH = 300
_LANGUAGES = re.compile(
    r"bash|sh|shell|zsh|console|powershell|c|c\+\+|cpp|cuda|cmake|make|makefile|diff|patch"
    r"|docker|dockerfile|go|java|javascript|js|typescript|ts|py|python|rust|sql"
    r"|ini|json|toml|xml|yaml|yml",
    re.IGNORECASE | re.ASCII,
)
_ALIASES = {"patch": "diff", "yml": "yaml"}
_FORMATTER = HtmlFormatter(nowrap=True, classprefix="t-")


def highlighted(lines: list[str], language: str) -> list[str] | None:
    """Return each line as HTML, or None if the language is unknown or the code is too long."""
    code = "\n".join(lines)
    if not _LANGUAGES.fullmatch(language) or len(code) > _MAX_CHARACTERS:
        return None
    if "\r" in code or max(map(len, lines)) > _MAX_LINE_LENGTH:
        return None
    return highlight(code + "\n", _lexer(language.lower()), _FORMATTER).split("\n")[: len(lines)]


@cache
def _lexer(language: str) -> Lexer:
    return get_lexer_by_name(_ALIASES.get(language, language), stripnl=False)
