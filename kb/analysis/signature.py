"""Reduce a message to what stays the same from one run, and one machine, to the next."""

import hashlib
import re
import unicodedata

_VOLATILE = re.compile(
    r"""
      \w+://\S+
    | (?<![\w.~/-]) (?:[a-z]:)? [\w.~-]* (?:[/\\][\w.~+@-]*)* [/\\]     # folders, but not the file's name
    | 0x[0-9a-f]+ | (?<![a-z0-9]) (?=[a-f]*\d) [0-9a-f]{8,} (?![a-z0-9])
    """,
    re.VERBOSE,
)
_WORDS = re.compile(r"[a-z][a-z0-9]*|[\u4e00-\u9fff]")


def stable_words(message: str) -> list[str]:
    return _WORDS.findall(_VOLATILE.sub(" ", unicodedata.normalize("NFKC", message).lower()))


def signature_of(message: str) -> str:
    return hashlib.sha256(" ".join(stable_words(message)).encode()).hexdigest()[:16]


def likeness(one: str, other: str) -> float:
    """The share of two messages' stable words that they have in common."""
    first, second = set(stable_words(one)), set(stable_words(other))
    return len(first & second) / len(first | second) if first and second else 0.0
