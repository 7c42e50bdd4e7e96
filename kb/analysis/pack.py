"""Load and validate packs: data files that say how one toolchain writes its logs.

docs/packs.md gives the format.
"""

import re
import tomllib
from collections.abc import Collection
from pathlib import Path
from typing import Annotated, NotRequired

from pydantic import AfterValidator, BaseModel, ValidationError
from typing_extensions import TypedDict  # Before Python 3.12, pydantic needs this one.

from issues.text.patterns import regex
from kb.analysis.cues import LEVEL_CUES, MESSAGE_CUES
from kb.analysis.results import ENVIRONMENT_KEYS, Category

BUILT_IN = Path(__file__).parent / "packs"

_NAME = re.compile("[a-z][a-z0-9-]{0,49}")


class PackError(Exception):
    def __init__(self, path: Path, key: str, problem: object) -> None:
        super().__init__(f"{path}: {key}: {problem}")


def _check_pattern(pattern: str) -> str:
    try:
        compiled = regex(pattern)
    except ValueError as error:
        raise ValueError(f"not an RE2 pattern: {error}") from None
    if compiled.fullmatch(b""):
        raise ValueError("must not match the empty text")
    return pattern


def _check_banner(banner: tuple[str, str]) -> tuple[str, str]:
    pattern, wording = banner
    if wording.count("{}") != regex(pattern).groups:
        raise ValueError("the wording needs one {} for each group in the pattern")
    return banner


def _one_of(keys: Collection[str]) -> AfterValidator:
    def check_key(key: str) -> str:
        if key not in keys:
            raise ValueError(f"unknown key; use one of {', '.join(keys)}")
        return key

    return AfterValidator(check_key)


Pattern = Annotated[str, AfterValidator(_check_pattern)]
Banner = Annotated[tuple[Pattern, str], AfterValidator(_check_banner)]
LevelKey = Annotated[str, _one_of(LEVEL_CUES)]
CueKey = Annotated[str, _one_of(MESSAGE_CUES)]
CategoryKey = Annotated[str, _one_of(list(Category))]
EnvironmentKey = Annotated[str, _one_of(ENVIRONMENT_KEYS)]


class Example(TypedDict):
    log: str
    cause: str
    category: NotRequired[str]
    operator: NotRequired[str]
    environment: NotRequired[dict[EnvironmentKey, str]]


class Pack(BaseModel, extra="forbid"):
    title: str
    always: bool = False  # It applies to every text, and names no toolchain.
    detect: list[Pattern] = []
    runs_on: list[str] = []
    prefixes: list[Pattern] = []
    suffixes: list[Pattern] = []
    record_starts: list[Pattern] = []
    specific_codes: list[Pattern] = []
    wrapper_codes: list[Pattern] = []
    operators: list[Pattern] = []
    levels: dict[LevelKey, list[Pattern]] = {}
    cues: dict[CueKey, list[Pattern]] = {}
    categories: dict[CategoryKey, list[Pattern]] = {}
    stages: dict[CategoryKey, list[Pattern]] = {}
    environment: dict[EnvironmentKey, list[Banner]] = {}
    examples: list[Example] = []

    _path: Path  # Not a field, so that the file cannot set it.

    @property
    def path(self) -> Path:
        return self._path

    @property
    def name(self) -> str:
        return self._path.stem

    @property
    def is_built_in(self) -> bool:
        return self._path.parent == BUILT_IN


def load_packs(extra_folder: Path | None = None) -> list[Pack]:
    """Return the operator's packs, then the built-in ones.

    In this order, a pack that is named like a built-in one extends and overrules it.
    """
    extra = sorted(extra_folder.glob("[!.]*.toml")) if extra_folder else []
    # The general pack comes last, so that any other overrules it.
    built_in = sorted(BUILT_IN.glob("*.toml"), key=lambda path: (path.stem == "general", path))
    built_in_names = {path.name for path in built_in}
    packs = [_load(path, stands_alone=path.name not in built_in_names) for path in extra + built_in]
    universal = {pack.name for pack in packs if pack.always}
    for pack in packs:
        pack.always = pack.name in universal
    return packs


def _load(path: Path, *, stands_alone: bool) -> Pack:
    if not _NAME.fullmatch(path.stem):
        raise PackError(path, "file name", "use lower-case letters, digits and hyphens")
    try:
        content = tomllib.loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise PackError(path, "not readable as UTF-8 TOML", error) from None
    try:
        pack = Pack.model_validate({"title": path.stem, **content})
    except ValidationError as error:
        first = error.errors()[0]
        problem = first["msg"].removeprefix("Value error, ")
        raise PackError(path, _key_name(first["loc"]), problem) from None
    if stands_alone and not pack.detect and not pack.always:
        raise PackError(
            path, "detect", "give at least one pattern that marks this toolchain's logs"
        )
    pack._path = path
    return pack


def _key_name(location: tuple[int | str, ...]) -> str:
    """Spell pydantic's location of an error as in `cues.harmless[2]`."""
    parts = [f"[{part}]" if isinstance(part, int) else f".{part}" for part in location]
    return "".join(parts).removeprefix(".").removesuffix(".[key]")
