"""What a person types into the search box: words, "quoted phrases" and name:value filters."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from django.conf import settings
from django.db.models import Q
from django.utils import translation
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django_stubs_ext import StrOrPromise

from issues.access import Viewer, named_space
from issues.errors import RefusalError
from issues.filters import named
from issues.models import Status, Thread
from issues.models.threads import UNSOLVED
from kb.matching import terms
from kb.names import CATEGORY_NAMES
from kb.search.facets import FACETS, facet

FILTERS = ("space", "status", "label", "author", *FACETS)
MAX_QUERY_LENGTH = 20_000
_MAX_WORDS = 30
_MAX_FILTERS = 20
_MAX_PHRASES = (
    50  # Each costs a pass over every text, and a phrase of punctuation counts as no word.
)
_UNSOLVED = "unsolved"
_CHOICES: dict[str, Mapping[str, StrOrPromise]] = {
    "status": {**dict(Status.choices), _UNSOLVED: gettext_lazy("Unsolved")},
    "category": CATEGORY_NAMES,
}
_FILTER = re.compile(rf'(?<!\S)({"|".join(FILTERS)}):(?:"([^"]+)"|([^\s"]+))', re.IGNORECASE)
_NUMBER = re.compile("[0-9]{1,18}")
_WORD = re.compile(r"\w+", re.ASCII)
_PHRASE = re.compile(r'"([^"]+)"')


@dataclass(frozen=True)
class Query:
    text: str
    phrases: list[str]
    condition: Q
    is_log: bool
    typed: str = ""  # With its filters.

    @classmethod
    def of_words(cls, text: str) -> Self:
        return cls(text, [], Q(), is_log=False)

    @classmethod
    def parse(cls, typed: str, viewer: Viewer, filters: Mapping[str, str] | None = None) -> Self:
        given = [(name, value) for name, value in (filters or {}).items() if value]
        if "\n" in typed.strip() or len(terms.words(typed)) > _MAX_WORDS:
            # "status:500" in a log is no filter, and its quotes mark no phrase.
            return cls(typed, [], _condition(given, viewer), is_log=True)
        text = terms.normalized(typed).replace("“", '"').replace("”", '"')
        if len(_PHRASE.findall(text)) > _MAX_PHRASES:
            return cls(typed, [], _condition(given, viewer), is_log=True)
        given += [(name.lower(), quoted or bare) for name, quoted, bare in _FILTER.findall(text)]
        text = _FILTER.sub(" ", text)
        return cls(
            text,
            [folded(phrase) for phrase in _PHRASE.findall(text)],
            _condition(given, viewer),
            is_log=False,
            typed=typed,
        )

    def respelt(self, spellings: Mapping[str, str]) -> str:
        typed = terms.normalized(self.typed or self.text)
        return _WORD.sub(lambda word: spellings.get(word[0], word[0]), typed)


def folded(text: str) -> str:
    return " ".join(terms.normalized(text).casefold().split())


def _condition(filters: list[tuple[str, str]], viewer: Viewer) -> Q:
    """Different filters must all hold; one given twice means either value."""
    either: dict[str, Q] = {}
    for name, value in filters[:_MAX_FILTERS]:
        if name in _CHOICES:
            value = _choice(name, value)
        if name == "failure" and not _NUMBER.fullmatch(value):
            raise RefusalError(_("Give a failure by its number, as in failure:12."), name)
        either[name] = either.get(name, Q()) | _filter(name, value, viewer)
    return Q(*either.values())


def _choice(name: str, typed: str) -> str:
    """Return the value that is meant by itself, or by what pages call it in any language."""
    for language, _language_name in settings.LANGUAGES:
        with translation.override(language):
            for value, label in _CHOICES[name].items():
                if _letters(typed) in (_letters(value), _letters(str(label))):
                    return value
    message = _("%(name)s must be one of %(choices)s.")
    raise RefusalError(message % {"name": name, "choices": ", ".join(_CHOICES[name])}, name)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def _filter(name: str, value: str, viewer: Viewer) -> Q:
    if name == "space":
        return Q(space=named_space(viewer, value.lower()))
    if name == "author":
        return named("author", value)
    if name == "label":
        return Q(
            pk__in=Thread.labels.through.objects.filter(label__name=value.lower()).values("thread")
        )
    if name == "status":
        return Q(status__in=UNSOLVED if value == _UNSOLVED else [value])
    return facet(name, value, viewer)
