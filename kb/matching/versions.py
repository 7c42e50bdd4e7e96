"""Read versions as people write them, and compare two of one component."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from packaging.version import Version

COMPONENTS = ("toolkit", "framework", "driver")
_RELEASE = re.compile(
    r"""
    (?P<name> (?: [^\d\s] \S{0,40} \  ){0,3}? \D{0,40}? ) v?
    (?P<number>
        \d{1,9} (?: \.\d{1,9} ){1,5}
        (?: [.-]? (?: rc | alpha | beta | preview | pre | dev | snapshot | nightly | post )
            (?: \.?\d{1,9} )? )?
        (?= $ | [\s+_-] | \.(?![x*\d]) )
      | (?<! [a-uw-z] ) \d{1,9} $
    )
    """,
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
_UNRELEASED = re.compile("snapshot|nightly", re.IGNORECASE)
_SEPARATOR = re.compile(r"[+_-](?=\w)")
_NAME_AND_NUMBER = re.compile(r"(?:^|[ /@_-]+|(?<=[a-z]{3}))v?(?=\d+\.|\d+$)")


class Release(NamedTuple):
    component: str  # In lower case. Empty for a bare number.
    number: Version
    text: str  # As it was written.


Releases = tuple[Release, ...]


@lru_cache(maxsize=4_096)
def release_in(text: str) -> Release | None:
    """Read "CANN 8.0.RC1" or "v2.1". A commit's hash or "6.x" is no release."""
    found = _RELEASE.match(text.strip())
    if found is None:
        return None
    number = Version(_UNRELEASED.sub("dev", found["number"]))
    return Release(found["name"].strip(" /@_-").casefold(), number, text.strip())


def releases_in(environment: Mapping[str, str], own_version: str = "") -> Releases:
    """Return what a report runs. `own_version` is that of the software that a CI job tested."""
    return _releases(own_version, *(environment.get(key, "") for key in COMPONENTS))


@lru_cache(maxsize=4_096)
def _releases(*values: str) -> Releases:
    named = zip(("", *COMPONENTS), map(release_in, values), strict=True)
    return tuple(one._replace(component=one.component or key) for key, one in named if one)


@lru_cache(maxsize=4_096)
def with_component(fixed_in: Release, reported: Releases) -> Release:
    """Take a bare number for the component of the fixed report that it could be an update of."""
    if fixed_in.component:
        return fixed_in
    updated = (
        one
        for one in reported
        if one.number <= fixed_in.number and fixed_in.number.major - one.number.major <= 1
    )
    return fixed_in._replace(component=next((one.component for one in updated), ""))


@lru_cache(maxsize=16_384)
def counterpart(fixed_in: Release, releases: Releases) -> Release | None:
    """Return the one of a report's releases that can be compared with the fixed one."""
    releases = tuple(one for one in releases if _is_one_scheme(one.number, fixed_in.number))
    named = [one for one in releases if _is_one_component(one.component, fixed_in.component)]
    unsure = [one for one in releases if not (one.component and fixed_in.component)]
    # A bare number is taken for the same component only if it is of the same generation.
    near = [one for one in unsure if one.number.major == fixed_in.number.major]
    return next(iter(named or near), None)


def _is_one_scheme(one: Version, other: Version) -> bool:
    """A lone number far longer than the other's first is a build, a date or an all-digit hash."""
    has_lone_number = 1 in (len(one.release), len(other.release))
    return not has_lone_number or abs(len(str(one.major)) - len(str(other.major))) <= 1


def _is_one_component(one: str, other: str) -> bool:
    """People shorten names, as "PyTorch" to "torch"."""
    shorter, longer = sorted((one, other), key=len)
    return longer.endswith(shorter) if shorter else not longer


def searchable_versions(environment: Mapping[str, str], own_version: str = "") -> str:
    """Return a report's versions as one text, which holds `version_pattern` of each."""
    values = [own_version, *(environment.get(key, "") for key in COMPONENTS)]
    return "".join(version_pattern(value) for value in values if value)


def version_pattern(version: str) -> str:
    """Return " rocm 6.4." for "ROCm-6.4". So "6.4" is a part of 6.4.1, but not of 6.40 or 16.4."""
    spaced = _NAME_AND_NUMBER.sub(" ", version.strip().casefold(), count=1)
    return f" {_SEPARATOR.sub('.', spaced).strip().removesuffix('.x').removesuffix('.*')}."
