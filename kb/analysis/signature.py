"""Reduce a message to what stays the same from one run, and one machine, to the next."""

import hashlib
import re
from collections.abc import Set
from itertools import pairwise

from issues.text.unicode import nfkc

_MASKS = re.compile(r"<(?:hidden|redacted)-[a-z-]+>")
_VOLATILE = re.compile(
    r"""
      \b\w{2,8}://\S+
    | (?<![\w.~/\\+@-]) (?P<name>                           # names that look like paths:
        @[\w.-]+/[\w.-]+                                    # a scoped package,
      | (?:\w[\w+-]*/){1,3} [\w+-]+\.(?:h|hpp|cuh)\b(?![:(]\d)  # a header as it is included,
      | [\w-]+\.(?:com|org|io|in|dev) (?:/[\w.-]+){1,3}     # a module or an image,
      | (?:(?<=['"])|(?<=\bfor\ )) [a-z][\w-]*/[a-z][\w-]* (?=['",]|$)  # an owner and a package
      )
    | (?<![\w.~/\\+@-]) (?:[a-z]:)? (?:[\w.~+@-]*[/\\])+    # folders, but not the file's name
    | \b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}
    | 0x[0-9a-f]+ | (?<![a-z0-9]) (?=[a-f]*\d) [0-9a-f]{7,} (?![a-z0-9])
    | \btmp\w{4,} | (?<=\d)\ ?(?:[kmgt]i?b|bytes|[mun]?s)\b
    """,
    re.VERBOSE | re.ASCII | re.IGNORECASE,
)
# Numbers come and go, except error codes, the widths of types, and those in a module's name.
_WORDS = re.compile(
    r"""
      (?<=\bcode\ )-?\d+ | (?<=\bcode\ is\ )-?\d+
    | (?<=\berrno\ )\d+ | (?<=\berrno:\ )\d+ | (?<=\bstatus\ )\d+
    | (?: (?<=\bmodule\ named\ ) | (?<=\bmodule\ named\ ['"]) | (?<=\bfind\ module\ ['"])
        | (?<=\bdistribution\ found\ for\ ) | (?<=\bthe\ requirement\ ) ) [a-z_-]*[a-z_]\d[a-z\d_]*
    | \b[a-z]{1,3}\d{4,5}\b | \b(?:u?int|b?float|[bf][fp]?|[iu]|utf)(?:8|16|32|64)\b
    | [^\W\d_\u3400-\u9fff]+ | [\u3400-\u9fff]
    """,
    re.VERBOSE,
)
_UNSTABLE_RUN = re.compile(r"[\0\d]+(?:[-:.,/ ][\0\d]+)*")
_MIN_QUOTED_WORDS = 5


def stable_words(message: str) -> list[str]:
    return _WORDS.findall(without_volatile(nfkc(message).lower()))


def without_volatile(message: str) -> str:
    """Return a message without its folders, addresses, ids and units."""
    return _VOLATILE.sub(lambda found: found["name"] or " ", _MASKS.sub("0", message))


def with_volatile_apart(line: str) -> list[str]:
    """Split a line into pieces that are stable and volatile in turn.

    The volatile ones are what a signature leaves out: folders, ids, times and numbers.
    """
    lowered = line.lower() if len(line.lower()) == len(line) else line
    blanked = _VOLATILE.sub(lambda found: found["name"] or "\0" * len(found[0]), lowered)
    blanked = _WORDS.sub(lambda found: "x" * len(found[0]), blanked)
    cuts = [0]
    for found in _UNSTABLE_RUN.finditer(blanked):
        cuts += found.span()
    cuts.append(len(line))
    return [line[start:end] for start, end in pairwise(cuts)]


def signature_of(message: str) -> str:
    return hashlib.sha256((" ".join(stable_words(message)) or message).encode()).hexdigest()[:16]


def is_repeat(one: Set[str], other: Set[str]) -> bool:
    """Whether one message says what the other does, perhaps quoted inside a longer one."""
    shorter, longer = sorted((one, other), key=len)
    return shorter == longer or (len(shorter) >= _MIN_QUOTED_WORDS and shorter <= longer)
