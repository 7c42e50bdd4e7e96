import re
from collections.abc import Sequence

from issues.text.patterns import any_of, regex
from kb.analysis.grammar import Grammar
from kb.analysis.results import ENVIRONMENT_KEYS

MAX_VALUE_LENGTH = 80

_NO_ANSWER = "_No response_"
_MARKUP = ("#", "*", "-")
# A form's heading, or a field's name in bold. One with a number may be a fact itself.
_LABEL = re.compile(r"#{2,6} \D{1,80}$|(?:[-*] )?\*\*[^*\d]{1,80}\*\*:? *")
_NO_FACT = regex(
    any_of(
        [
            # An empty field.
            r"(?im)^[^:\n]{1,80}:[ \t*]*"
            r"(?:n/a|none|could not collect|not (?:set|installed))[ \t]*$",
            r"(?im)^\|[^|\n]{1,80}\|[ \t]*(?:n/a|none|-)?[ \t]*\|$",
            # What a template offers as an example, a choice or advice.
            r"(?i)[(\[（](?:e\.?g\.|for example|例如|比如)[^)\]）\n]*[)\]）]",
            r"(?im)^[^:：\n]{1,80}[:：][ \t*]*(?:e\.g\.|for example|例如).*$",
            r"(?m)^[ \t]*[-*] \[ \] .*$",
            r"(?s)<!--.*?-->",
            r"\*\*",
        ]
    )
)


def stated_facts(lines: Sequence[str]) -> bytes:
    """Return a text without its empty fields, its template's examples, and bold type."""
    followed = zip(lines, [*lines[1:], _NO_ANSWER], strict=False)
    answered = [line for line, following in followed if not _is_unanswered(line, following)]
    return bytes(_NO_FACT.sub(b"", "\n".join(answered).encode()))


def _is_unanswered(line: str, following: str) -> bool:
    if not line.startswith(_MARKUP) or not _LABEL.fullmatch(line):
        return False
    return following == _NO_ANSWER or bool(_LABEL.match(following))


def environment_of(text: bytes, grammar: Grammar) -> dict[str, str]:
    """Return the versions and devices that the text's banners name.

    Packs list their surest banners first. A later one wins only if it is a more exact form of the
    same value.
    """
    found: dict[str, str] = {}
    for key, banner, wording in grammar.banners.labels(text):
        value = wording
        for group in banner.search(text).groups(b""):
            value = value.replace("{}", group.decode(errors="ignore"), 1)
        value = " ".join(value.split())[:MAX_VALUE_LENGTH]
        if value and (key not in found or value.lower().startswith(found[key].lower() + ".")):
            found[key] = value
    return {key: found[key] for key in ENVIRONMENT_KEYS if key in found}
