"""Mend the usual misreadings, by the words that the site already knows."""

import re
from collections.abc import Iterator
from itertools import combinations, product

from kb.search.index import SiteCorpus
from kb.search.spelling import hash_of

_LOOK_ALIKES = ("l1Ii", "O0o", "5S", "8B", "gq9")
_ALIKE = {one: group.replace(one, "") for group in _LOOK_ALIKES for one in group}
_WORD = re.compile(r"\b(?=[0-9]*[A-Za-z])\w{3,40}\b", re.ASCII)
# The model also reads Chinese, and gives its punctuation for that of a log.
_WIDE_PUNCTUATION = re.compile(r"(?<=[ -~])[：，；（）](?=[ -~]|$)", re.MULTILINE)
_NARROW = {"：": ": ", "，": ", ", "；": "; ", "（": "(", "）": ")"}
# A lone zero among letters. "T0KEN" must be mended on any site, or its value is not masked.
_ZERO_IN_A_WORD = re.compile(r"(?<![^\W_])(?![0a-fA-F]+\b)([A-Za-z]+)0([A-Za-z]+)(?![^\W_])")
_LOST_SPACE = re.compile(r"(?<!\S)('[^'\s]+')(?=[A-Za-z]{2})")
_MAX_WORDS = 300
_MAX_PLACES = 10


def mended(text: str, corpus: SiteCorpus) -> str:
    text = _WIDE_PUNCTUATION.sub(lambda found: _NARROW[found[0]], text)
    text = _ZERO_IN_A_WORD.sub(_with_letter_o, text)
    text = _LOST_SPACE.sub(r"\1 ", text)
    words = list(dict.fromkeys(_WORD.findall(text)))
    known = corpus.counts(map(hash_of, words))
    unknown = [word for word in words if not known.get(hash_of(word))][:_MAX_WORDS]
    readings = {word: {one: hash_of(one) for one in _readings(word)} for word in unknown}
    counts = corpus.counts({term for found in readings.values() for term in found.values()})

    def best(word: str) -> str:
        held = {one: n for one, term in readings.get(word, {}).items() if (n := counts.get(term))}
        return max(held, key=held.__getitem__, default=word)

    return _WORD.sub(lambda found: best(found[0]), text)


def _with_letter_o(found: re.Match[str]) -> str:
    before, after = found.groups()
    if after.isupper():
        return f"{before}O{after}"
    return f"{before}o{after}" if len(after) > 1 else found[0]


def _readings(word: str) -> Iterator[str]:
    """Yield the word with one or two characters taken for their look-alikes."""
    places = [place for place, character in enumerate(word) if character in _ALIKE][:_MAX_PLACES]
    for chosen in (*combinations(places, 1), *combinations(places, 2)):
        for characters in product(*(_ALIKE[word[place]] for place in chosen)):
            swapped = dict(zip(chosen, characters, strict=True))
            yield "".join(swapped.get(place, own) for place, own in enumerate(word))
