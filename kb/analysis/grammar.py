"""The packs that apply to a text, compiled into one grammar."""

from collections import Counter
from functools import cache

from kb.analysis.pack import GENERAL, Pack, packs
from kb.analysis.patterns import PatternSet, any_of, regex


class Grammar:
    def __init__(self, chosen: list[Pack]) -> None:
        self.prefix = regex(rf"\s*(?:{any_of(p for pack in chosen for p in pack.prefixes)}\s*)*")
        self.suffix = regex(rf"(?:\s*{any_of(p for pack in chosen for p in pack.suffixes)})+$")
        self.record_start = regex(rf"\s({any_of(p for pack in chosen for p in pack.record_starts)})")
        self.code = regex(any_of(p for pack in chosen for p in pack.codes))
        self.wrapper_code = regex(any_of(p for pack in chosen for p in pack.wrapper_codes))
        self.cues = PatternSet((cue, p) for pack in chosen for cue, found in pack.cues.items() for p in found)
        self.categories = PatternSet(
            (category, p) for pack in chosen for category, found in pack.categories.items() for p in found
        )
        self.banners = [
            (key, regex(pattern.encode()), wording)
            for pack in chosen
            for key, banners in pack.environment.items()
            for pattern, wording in banners
        ]


def toolchains_in(text: bytes) -> tuple[str, ...]:
    """The toolchains whose marks the text bears, best attested first."""
    return tuple(name for name, _count in Counter(_marks().labels(text)).most_common())


@cache
def grammar_for(toolchains: tuple[str, ...]) -> Grammar:
    return Grammar([packs()[name] for name in (*toolchains, GENERAL)])


@cache
def _marks() -> PatternSet[str]:
    return PatternSet((pack.name, pattern) for pack in packs().values() for pattern in pack.detect)
