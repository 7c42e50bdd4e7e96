"""Turn what arrived into text that both databases can store, without moving a line."""

import codecs
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain

from charset_normalizer import from_bytes

# UTF-32 comes first because its little-endian mark begins with UTF-16's.
_BYTE_ORDER_MARKS = [
    ((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE), "utf-32"),
    ((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE), "utf-16"),
    ((codecs.BOM_UTF8,), "utf-8-sig"),
]
_BINARY_MARKS = (b"\x1f\x8b", b"PK\x03\x04", b"\x7fELF", b"\x89PNG", b"\xff\xd8\xff", b"%PDF-", b"\x93NUMPY")
SAMPLE_BYTES = 65_536
# NUL is not among them: a log that was being written during a crash is often padded with it.
_BINARY_BYTES = re.compile(rb"[\x01-\x06\x0e-\x1a\x1c-\x1f]")
_PIECE_BYTES = 2 * 1024**2
_LONGEST_PRIVATE_KEY = 16_384
_UNPRINTABLE = re.compile(r"[\x00-\x06\x0e-\x1a\x1c-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd]")
_SURROGATES = re.compile("[\ud800-\udfff]")
_EVERYDAY_CHINESE = re.compile("[\u4e00-\u9fff]{2}")


class NotTextError(ValueError):
    pass


def largest_body(text_limit: int) -> int:
    """The biggest request that can hold a text within the limit: JSON may spend six bytes on one."""
    return 6 * text_limit + 65_536


def storable(text: str) -> str:
    """PostgreSQL refuses NUL, and no database takes half a surrogate pair."""
    return _SURROGATES.sub("\ufffd", text.removeprefix("\ufeff").replace("\0", "␀"))


def decode(data: bytes) -> str:
    """Read bytes in any ordinary encoding, or raise NotTextError."""
    if encoding := _wide_or_marked_encoding(data):
        return data.decode(encoding, errors="replace")
    sample = data[:SAMPLE_BYTES]
    if data.startswith(_BINARY_MARKS) or len(_BINARY_BYTES.findall(sample)) > max(2, len(sample) // 50):
        raise NotTextError
    return _decode_narrow(data)


def is_text(start: bytes) -> bool:
    """Stricter than `decode`, for a file that would be stored as text: a tensor dump must stay as it is."""
    try:
        text = decode(start)
    except NotTextError:
        return False
    is_tar = start[257:262] == b"ustar"
    written = text.rstrip("\0")
    return bool(written) and not is_tar and len(_UNPRINTABLE.findall(written)) <= len(written) // 20


def pieces_of(read: Callable[[int], bytes]) -> Iterator[str]:
    """A stream as text, in pieces that split no line and no private key unless those are huge."""
    held = ""
    for text in _decoded_pieces(read):
        held += text
        key = held.find("-----BEGIN ", -_LONGEST_PRIVATE_KEY)
        end = held.rfind("\n", 0, key if key >= 0 else None) + 1
        if not end and len(held) > _PIECE_BYTES:
            end = held.rfind(" ", 0, -_LONGEST_PRIVATE_KEY) + 1 or len(held)
        yield held[:end]
        held = held[end:]
    yield held


def _decoded_pieces(read: Callable[[int], bytes]) -> Iterator[str]:
    data = read(_PIECE_BYTES)
    if encoding := _wide_or_marked_encoding(data):
        yield from codecs.iterdecode(chain([data], iter(partial(read, _PIECE_BYTES), b"")), encoding, "replace")
        return
    while more := read(_PIECE_BYTES):
        # No narrow encoding has a line break or a space inside a character.
        end = data.rfind(b"\n") + 1 or data.rfind(b" ") + 1 or len(data)
        yield _decode_narrow(data[:end])
        data = data[end:] + more
    yield _decode_narrow(data)


def _wide_or_marked_encoding(data: bytes) -> str | None:
    for marks, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(marks):
            return encoding
    # Logs are mostly ASCII, so in UTF-16 every other byte is zero.
    even, odd = data[:SAMPLE_BYTES:2], data[1:SAMPLE_BYTES:2]
    for high, low, encoding in ((odd, even, "utf-16-le"), (even, odd, "utf-16-be")):
        if high.count(0) > len(high) / 2 and low.count(0) < len(low) / 10:
            return encoding
    return None


def _decode_narrow(data: bytes) -> str:
    with suppress(UnicodeDecodeError):
        return data.decode()
    # A serial console drops bytes and `head -c` cuts characters; that is still UTF-8.
    lenient = data.decode(errors="replace")
    damaged = lenient.count("\ufffd")
    intact = len(lenient) - len(lenient.encode("ascii", errors="ignore")) - damaged
    if intact > damaged:
        return lenient
    with suppress(UnicodeDecodeError):
        chinese = data.decode("gb18030")
        if _EVERYDAY_CHINESE.search(chinese):
            return chinese
    guess = from_bytes(data, cp_isolation=["cp1252", "big5", "cp932", "cp949", "cp1251"]).best()
    return lenient if guess is None else str(guess)
