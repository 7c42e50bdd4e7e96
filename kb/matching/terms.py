"""One tokenizer for the index and for queries, in Chinese and English."""

import hashlib
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice

from issues.text.terminal import without_escapes

Vector = dict[int, int]  # Term hash to weight. Its length, as a vector, is UNIT.

UNIT = 10_000
MOST_SEARCH_TERMS = 50_000
_MOST_MATCHING_TERMS = 400
_MATCHING_EXCERPT = 100_000
_TITLE_BOOST = 2.0
_CAUSE_BOOST = 2.0

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORDS = re.compile(rf"[{_UNSPACED}]{{1,200}}|[^\W{_UNSPACED}]{{1,200}}")
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]")
_PART_BREAKS = re.compile(r"_+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_VOLATILE = re.compile(rf"\d+|0x[0-9a-f]+|(?=.*\d)[0-9a-f]{{8,}}|[a-z{_UNSPACED}]")


def words(text: str) -> list[str]:
    return _WORDS.findall(unicodedata.normalize("NFKC", without_escapes(text)))


@lru_cache(maxsize=65_536)
def parts_of(word: str) -> tuple[str, ...]:
    """Chinese in overlapping pairs, which needs no dictionary; an identifier in its pieces."""
    if _IS_UNSPACED.match(word):
        return tuple(word[index : index + 2] for index in range(max(len(word) - 1, 1)))
    return tuple(part.casefold() for part in _PART_BREAKS.split(word) if part)


def term_hash(term: str) -> int:
    return int.from_bytes(hashlib.blake2b(term.encode(), digest_size=8).digest(), "big", signed=True)


def search_terms(texts: Iterable[str]) -> set[int]:
    distinct = dict.fromkeys(term for text in texts for term in _counts(text))
    return {term_hash(term) for term in islice(distinct, MOST_SEARCH_TERMS)}


def matching_vector(title: str, text: str, causes: Iterable[str]) -> Vector:
    """Weights for comparing threads. Times, ids and addresses differ on every run, so they are left out."""
    if len(text) > 2 * _MATCHING_EXCERPT:
        text = f"{text[:_MATCHING_EXCERPT]}\n{text[-_MATCHING_EXCERPT:]}"
    weights = {term: 1 + math.log(count) / 2 for term, count in _counts(text).items()}
    for field, boost in ((title, _TITLE_BOOST), (" ".join(causes), _CAUSE_BOOST)):
        for term in _counts(field):
            weights[term] = weights.get(term, 0) + boost
    stable = Counter({term: weight for term, weight in weights.items() if not _VOLATILE.fullmatch(term)})
    kept = stable.most_common(_MOST_MATCHING_TERMS)
    length = math.hypot(*(weight for _term, weight in kept))
    return {term_hash(term): math.ceil(UNIT * weight / length) for term, weight in kept}


def _counts(text: str) -> Counter[str]:
    counts: Counter[str] = Counter()
    for word, count in Counter(words(text)).items():
        wholes = word if _IS_UNSPACED.match(word) else [word.casefold()]
        for term in dict.fromkeys([*wholes, *parts_of(word)]):
            counts[term] += count
    return counts
