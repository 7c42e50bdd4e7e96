"""How far apart two reports' chips and versions are."""

import math
import re
from functools import lru_cache
from typing import NamedTuple

from kb.matching import terms
from kb.matching.profile import Profile

_VERSION = re.compile(r"(.*?)(\d{1,6})\.(\d{1,6})")
_MINOR_VERSIONS_IN_A_MAJOR = 5


class Closeness(NamedTuple):
    """All are 0 where a report does not say."""

    same_chip: float
    other_chip: float
    same_version: float
    version_gap: float
    has_versions: float


def closeness(mine: Profile, theirs: Profile) -> Closeness:
    # A chip has several names, so the other report may hold this one's outside its `chip`.
    same_chip = _names_chip_of(mine, theirs) or _names_chip_of(theirs, mine)
    other_chip = not same_chip and "chip" in mine.environment and "chip" in theirs.environment
    gap = _version_gap(mine, theirs)
    return Closeness(
        same_chip=float(same_chip),
        other_chip=float(other_chip),
        same_version=float(gap == 0),
        version_gap=math.log1p(gap or 0),
        has_versions=float(gap is not None),
    )


def _names_chip_of(report: Profile, other: Profile) -> bool:
    chip = other.environment.get("chip", "")
    if not chip:
        return False
    is_same = chip == report.environment.get("chip")
    return is_same or any(model in report.vector for model in _model_terms(chip))


@lru_cache(maxsize=1_024)
def _model_terms(chip: str) -> list[int]:
    return [terms.term_hash(word.casefold()) for word in terms.words(chip) if not word.isalpha()]


def _version_gap(mine: Profile, theirs: Profile) -> int | None:
    """Count the minor versions between the two toolkits, or else between the frameworks."""
    for key in ("toolkit", "framework"):
        one = _VERSION.match(mine.environment.get(key, ""))
        other = one and _VERSION.match(theirs.environment.get(key, ""))
        if one and other and one[1].casefold() == other[1].casefold():
            if majors := abs(int(one[2]) - int(other[2])):
                return majors * _MINOR_VERSIONS_IN_A_MAJOR
            return abs(int(one[3]) - int(other[3]))
    return None
