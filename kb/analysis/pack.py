"""A pack is a data file that says how one toolchain writes its logs."""

import tomllib
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

FOLDER = Path(__file__).parent / "packs"
GENERAL = "general"


@dataclass(frozen=True)
class Pack:
    name: str
    title: str
    detect: list[str] = field(default_factory=list)
    prefixes: list[str] = field(default_factory=list)
    suffixes: list[str] = field(default_factory=list)
    record_starts: list[str] = field(default_factory=list)
    codes: list[str] = field(default_factory=list)
    wrapper_codes: list[str] = field(default_factory=list)
    cues: dict[str, list[str]] = field(default_factory=dict)
    categories: dict[str, list[str]] = field(default_factory=dict)
    environment: dict[str, list[list[str]]] = field(default_factory=dict)
    examples: list[dict[str, str]] = field(default_factory=list)


@cache
def packs() -> dict[str, Pack]:
    paths = sorted(FOLDER.glob("*.toml"))
    return {path.stem: Pack(name=path.stem, **tomllib.loads(path.read_text("utf-8"))) for path in paths}
