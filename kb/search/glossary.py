"""The Chinese and English words of the field, with any that the site adds."""

import tomllib
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from pydantic import BaseModel, ValidationError

from kb.matching import terms

_BUILT_IN = Path(__file__).with_name("glossary.toml")


class _File(BaseModel, extra="forbid"):
    filler: str = ""
    terms: dict[str, str] = {}


class Glossary:
    def __init__(self, files: Sequence[_File]) -> None:
        self.filler = {word for file in files for word in file.filler.casefold().split()}
        self._translations: dict[str, list[str]] = defaultdict(list)
        for file in files:
            for one_side, other_side in file.terms.items():
                self._add(_choices(one_side), _choices(other_side))
                self._add(_choices(other_side), _choices(one_side))

    def translations(self, words: Sequence[str]) -> list[str]:
        """Return the other language's terms for these words, taken as one term."""
        return self._translations.get(_key(words), [])

    def _add(self, entries: list[str], translations: list[str]) -> None:
        for entry in entries:
            known = self._translations[_key(terms.words(entry))]
            known += [one for one in translations if one not in known]


@cache
def glossary() -> Glossary:
    own = Path(settings.GLOSSARY_FILE)
    return Glossary([_read(path) for path in (_BUILT_IN, own) if path.exists()])


def _read(path: Path) -> _File:
    try:
        return _File.model_validate(tomllib.loads(path.read_text("utf-8-sig")))
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise ImproperlyConfigured(f"Broken glossary {path}: {place}: {first['msg']}") from None
    except (OSError, ValueError) as error:
        raise ImproperlyConfigured(f"Broken glossary {path}: not UTF-8 TOML: {error}") from None


def _choices(side: str) -> list[str]:
    return [choice.strip() for choice in terms.normalized(side).split("|") if terms.words(choice)]


def _key(words: Sequence[str]) -> str:
    """Neither English endings nor the way that Chinese was cut into words matter."""
    return "".join(word if terms.is_unspaced(word) else terms.terms_of(word)[0] for word in words)
