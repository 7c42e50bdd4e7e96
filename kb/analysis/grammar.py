"""The packs that apply to a text, compiled into one grammar."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from issues.text.patterns import PatternSet, any_of, regex
from kb.analysis.cues import LEVEL_CUES, MESSAGE_CUES, Cue
from kb.analysis.pack import Pack

# In one set, the patterns have so many states that RE2 keeps forgetting them.
_SHARED_SETS = 4


class CategoryRule(NamedTuple):
    category: str
    is_built_in: bool


class Grammar:
    def __init__(self, packs: list[Pack]) -> None:
        def either(key: str) -> str:
            return any_of(pattern for pack in packs for pattern in getattr(pack, key))

        def labelled(key: str) -> Iterator[tuple[str, str]]:
            for pack in packs:
                for label, patterns in getattr(pack, key).items():
                    yield from ((label, pattern) for pattern in patterns)

        self.knows_toolchain = any(not pack.always for pack in packs)
        self.prefix = regex(rf"(?:[ \t]*{either('prefixes')})+ ?")
        self.suffix = regex(rf"(?:\s*{either('suffixes')})+\s*$")
        self.record_break = regex(
            rf"{either('suffixes')}()|(?:\s|[^\x00-\x7f])(){either('record_starts')}"
        )
        self.code = regex(_whole_word(f"{either('wrapper_codes')}|{either('specific_codes')}"))
        self.operator = regex(either("operators"))
        codes = [
            (Cue.WRAPPER_CODE, _whole_word(either("wrapper_codes"))),
            (Cue.SPECIFIC_CODE, _whole_word(either("specific_codes"))),
        ]
        self.prefix_cues = PatternSet(
            [*codes, *((LEVEL_CUES[name], pattern) for name, pattern in labelled("levels"))]
        )
        own = [*codes, *_cue_patterns(pack for pack in packs if not pack.always)]
        shared = tuple(_cue_patterns(pack for pack in packs if pack.always))
        self._cue_sets = [PatternSet(own), *_shared_sets(shared)]
        self.categories = PatternSet(_category_rules(packs, "categories"))
        self.stages = PatternSet(_category_rules(packs, "stages"))
        self.banners = PatternSet(
            ((key, regex(pattern), wording), pattern)
            for pack in packs
            for key, banners in pack.environment.items()
            for pattern, wording in banners
        )

    def cues_in(self, message: bytes) -> list[Cue]:
        return [cue for patterns in self._cue_sets for cue in patterns.labels(message)]


def _cue_patterns(packs: Iterable[Pack]) -> Iterator[tuple[Cue, str]]:
    for pack in packs:
        for name, patterns in pack.cues.items():
            yield from ((MESSAGE_CUES[name], pattern) for pattern in patterns)


@lru_cache(maxsize=2)
def _shared_sets(patterns: tuple[tuple[Cue, str], ...]) -> list[PatternSet[Cue]]:
    """RE2 learns its states as it reads. Every grammar shares these, so they are learnt once."""
    return [PatternSet(patterns[start::_SHARED_SETS]) for start in range(_SHARED_SETS)]


def _category_rules(packs: list[Pack], key: str) -> Iterator[tuple[CategoryRule, str]]:
    for pack in packs:
        for category, patterns in getattr(pack, key).items():
            yield from ((CategoryRule(category, pack.is_built_in), one) for one in patterns)


def _whole_word(pattern: str) -> str:
    """Wrap a pattern so that it matches whole words, and not the fraction of a second."""
    return rf"(?:^|[^\w.])({pattern})\b"
