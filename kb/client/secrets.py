"""Mask the values of a job's secret variables.

A CI service masks its own console, but not a file that `tee` wrote.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from urllib.parse import quote, unquote

LABEL = "<redacted-secret>"
_MIN_LENGTH = 8
_SECRET_NAME = re.compile(
    r"""(?ix)
      (?: token | secret | passw(?:or)?d | passphrase | credential | (?:api|access|private)key )
      s? (?![a-z])
    | (?<![a-z])
      (?: key | pass | pw | psw | pat | auth(?:orization)? | creds | jwt | dsn | cookie | webhook )
      (?![a-z])
    | (?: ssh | db | user | admin | root ) pass $ | _ (?: pwd | ak | sk ) $"""
)
# Such a variable says something about a secret, and does not hold it.
_HARMLESS_NAME = re.compile(
    r"""(?ix)
      _ (?: file | path | dir | sock | name | user | username | usr | type | method | mode ) $
    | public
    | (?<![a-z]) (?: (?:max|min|num) _ \w* tokens | (?:pad|bos|eos|unk) _token | cache_key ) $"""
)
_COMMONPLACE = re.compile(
    r"(?i)disabled|required|optional|password|postgres|localhost|undefined|production"
)
_PATH = re.compile(r"(?:(?:~|\.{0,2})/|[A-Za-z]:[\\/])[\w ./\\:@+()-]*")
# A key in base64 may begin with a slash, as a path does.
_BASE64_KEY = re.compile(r"(?=.*\d)(?=.*[A-Z].*[A-Z].*[A-Z].*[A-Z])[A-Za-z0-9+/]{20,}=*")
_PASSWORD_IN_ADDRESS = re.compile(r"://[^/:@\s]*:([^/@\s]+)@")
# Bytes are searched, so the log's own encoding need not be known.
_ENCODINGS = [
    *("utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"),
    *("gb18030", "big5", "cp932", "cp949", "cp1250", "cp1251", "cp1252"),
]


class Masker:
    def __init__(self, values: Iterable[str], encoding: str | None = None) -> None:
        # Longest first, since one secret may hold another.
        self.values = sorted(set(values), key=len, reverse=True)
        encodings = [*_ENCODINGS, encoding] if encoding else _ENCODINGS
        self.labels: dict[bytes, bytes] = {}
        for value in self.values:
            for name in encodings:
                with suppress(UnicodeError):
                    self.labels.setdefault(
                        value.encode(name, "surrogateescape"), LABEL.encode(name)
                    )

    def mask_bytes(self, data: bytes) -> bytes:
        for secret, label in self.labels.items():
            data = data.replace(secret, label)
        return data

    def mask_text(self, text: str) -> str:
        for value in self.values:
            text = text.replace(value, LABEL)
        return text


def secret_values(environment: Mapping[str, str]) -> Iterator[str]:
    for name, value in environment.items():
        candidates = _PASSWORD_IN_ADDRESS.findall(value)
        candidates += [unquote(password) for password in candidates]
        if _SECRET_NAME.search(name) and not _HARMLESS_NAME.search(name):
            # Line by line, since a log may put a time before each.
            candidates += [line.strip() for line in value.splitlines()]
        for candidate in filter(_is_specific, candidates):
            yield candidate
            yield quote(candidate, safe="", errors="surrogateescape")


def _is_specific(value: str) -> bool:
    """Whether a value is unusual enough to mask. Masking a common one would spoil the log."""
    if len(value) < _MIN_LENGTH or _COMMONPLACE.fullmatch(value):
        return False
    return not _PATH.fullmatch(value) or bool(_BASE64_KEY.fullmatch(value))
