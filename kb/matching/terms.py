"""One tokenizer for the index and for queries, in Chinese and English."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain

import snowballstemmer

from issues.text.terminal import without_escapes
from issues.text.unicode import nfkc

MAX_SEARCH_TERMS = 50_000

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORDS = re.compile(rf"[{_UNSPACED}]{{1,200}}|[^\W{_UNSPACED}]{{1,200}}")
_ASCII_WORDS = re.compile("[0-9A-Za-z_]{1,200}")  # The same on ASCII, without Unicode lookups.
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]")
_PART_BREAKS = re.compile(r"_+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_VOLATILE = re.compile(
    rf"\d\d?|\d{{11,}}|0x[0-9a-f]+|(?=.*\d)(?=.*[a-f])[0-9a-f]{{7,}}|[a-z{_UNSPACED}]"
)
_NUMBERS = re.compile("[0-9]{3,}")
_STEMMED_LENGTHS = range(4, 20)


def normalized(text: str) -> str:
    return nfkc(without_escapes(text))


def words(text: str) -> list[str]:
    return (_ASCII_WORDS if text.isascii() else _WORDS).findall(normalized(text))


def word_matches(normalized_text: str) -> Iterator[re.Match[str]]:
    return _WORDS.finditer(normalized_text)


def is_unspaced(word: str) -> bool:
    """Whether a word is a run of Chinese or Japanese, and so may be many words."""
    return bool(_IS_UNSPACED.match(word))


@lru_cache(maxsize=65_536)
def parts_of(word: str) -> tuple[str, ...]:
    """Split an identifier into the stems of its pieces, and Chinese into overlapping pairs."""
    if _IS_UNSPACED.match(word):
        return tuple(word[index : index + 2] for index in range(max(len(word) - 1, 1)))
    return tuple(_stem(piece.casefold()) for piece in pieces_of(word))


def pieces_of(identifier: str) -> list[str]:
    return [piece for piece in _PART_BREAKS.split(identifier) if piece]


@lru_cache(maxsize=65_536)
def terms_of(word: str) -> tuple[str, ...]:
    wholes = word if _IS_UNSPACED.match(word) else [_stem(word.casefold())]
    return tuple(dict.fromkeys([*wholes, *parts_of(word)]))


@lru_cache(maxsize=65_536)
def searchable_terms_of(word: str) -> tuple[str, ...]:
    """Add the number in a code or a name, so that "40021" finds "E40021"."""
    numbers = [] if is_volatile(word.casefold()) else _NUMBERS.findall(word)
    return (*terms_of(word), *numbers)


@lru_cache(maxsize=65_536)
def is_volatile(term: str) -> bool:
    """Whether a term is a hash, an address, a small number or one character. No error code is."""
    return bool(_VOLATILE.fullmatch(term))


@lru_cache(maxsize=65_536)
def term_hash(term: str) -> int:
    return int.from_bytes(
        hashlib.blake2b(term.encode(), digest_size=8).digest(), "big", signed=True
    )


def counts_in(text: str) -> Counter[str]:
    return Counter(chain.from_iterable(map(terms_of, words(text))))


def search_terms(texts: Iterable[str]) -> set[int]:
    """Return the hashes of the texts' terms, for the search index.

    Past the limit, ids give way to words, so that the middle of a long log can still be found.
    """
    distinct_words = dict.fromkeys(chain.from_iterable(map(words, texts)))
    found = list(dict.fromkeys(chain.from_iterable(map(searchable_terms_of, distinct_words))))
    if len(found) > MAX_SEARCH_TERMS:
        found.sort(key=is_volatile)
    return set(map(term_hash, found[:MAX_SEARCH_TERMS]))


@lru_cache(maxsize=65_536)
def _stem(word: str) -> str:
    if len(word) not in _STEMMED_LENGTHS or not (word.isascii() and word.isalpha()):
        return word
    # A stemmer holds state, so threads cannot share one.
    return str(snowballstemmer.stemmer("english").stemWord(word))
