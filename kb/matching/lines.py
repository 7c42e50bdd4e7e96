"""A title or a cause line as sorted hashes, in the forms in which two are compared."""

import re
import zlib
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise

import numpy as np

from kb.matching import terms
from kb.matching.packed import Hashes

_LETTERS_OR_DIGITS = re.compile(r"[A-Za-z]+|\d+")
_KEPT = 8_192


@lru_cache(maxsize=2 * _KEPT)
def line_terms(line: str) -> Hashes:
    found = (term for term in terms.counts_in(line) if not terms.is_volatile(term))
    return _sorted(map(terms.term_hash, found))


@lru_cache(maxsize=_KEPT)
def respellings(title: str) -> Hashes:
    """Return the terms of a title's words when spaced in other ways.

    "time out" gives "timeout", "read_file" gives "readfile", and "utf8" gives "utf".
    """
    words = terms.words(title)
    joined = [one.casefold() + terms.terms_of(other)[0] for one, other in pairwise(words)]
    for word in words:
        if not word.isalpha() and (pieces := _LETTERS_OR_DIGITS.findall(word)):
            joined += [terms.terms_of(piece)[0] for piece in (*pieces, "".join(pieces))]
    return _sorted(map(terms.term_hash, joined))


@lru_cache(maxsize=_KEPT)
def trigrams(title: str) -> Hashes:
    text = f" {' '.join(terms.words(title)).casefold()} "
    return _sorted(zlib.crc32(text[at : at + 3].encode()) for at in range(len(text) - 2))


def _sorted(hashes: Iterable[int]) -> Hashes:
    return np.array(sorted(set(hashes)), np.int64)
