"""Turn an upload into what is stored, a piece at a time. A log is unpacked, decoded and masked; other files stay."""

import gzip
import shutil
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import PurePosixPath
from tempfile import TemporaryFile
from typing import IO

from issues.text.intake import SAMPLE_BYTES, NotTextError, decode, is_text, pieces_of, storable

_IMAGES = {b"\x89PNG\r\n\x1a\n": "image/png", b"\xff\xd8\xff": "image/jpeg", b"GIF8": "image/gif"}
_DAMAGE = (EOFError, gzip.BadGzipFile, zipfile.BadZipFile, zlib.error, NotImplementedError, UnicodeError)
_ZIP_MEMBER = b"PK\x01\x02"
_MOST_MEMBERS = 1_000
_ZIP_ENCRYPTED, _ZIP_UTF8_NAME = 0x1, 0x800
# Python unpacks the other methods in one go, however large the result.
_ZIP_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_LINE_START_GAP = 256 * 1024

Mask = Callable[[str], str]


class UnpackedSizeError(ValueError):
    pass


@dataclass
class LogWriter:
    """Writes text, and notes where some of its lines begin."""

    file: IO[bytes]
    size: int = 0
    line_breaks: int = 0
    line_starts: list[list[int]] = field(default_factory=lambda: [[1, 0]])
    ends_in_break: bool = True

    def write(self, data: bytes) -> None:
        for start in range(0, len(data), _LINE_START_GAP):
            block = data[start : start + _LINE_START_GAP]
            self.file.write(block)
            if breaks := block.count(b"\n"):
                self.line_breaks += breaks
                self.line_starts.append([self.line_breaks + 1, self.size + block.rindex(b"\n") + 1])
            self.size += len(block)
            self.ends_in_break = block.endswith(b"\n")

    @property
    def line_count(self) -> int:
        return self.line_breaks + (not self.ends_in_break)


@dataclass(frozen=True)
class Prepared:
    name: str
    content_type: str
    file: IO[bytes]
    log: LogWriter | None = None
    is_scanned: bool = False


@contextmanager
def prepared(upload: IO[bytes], name: str, limit: int, mask: Mask) -> Iterator[Prepared]:
    """Raises UnpackedSizeError as soon as an archive has given more than `limit` bytes."""
    with ExitStack() as scratch:
        found = None
        # A damaged archive is kept as it came: its reader may have a better tool.
        with suppress(*_DAMAGE):
            found = _as_log(upload, name, _Budget(limit), mask, lambda: scratch.enter_context(TemporaryFile()))
        yield found or Prepared(name, _image_type(_start_of(upload)) or "application/octet-stream", upload)


@dataclass
class _Budget:
    left: int

    def reader(self, stream: IO[bytes] | gzip.GzipFile) -> Callable[[int], bytes]:
        def read(size: int) -> bytes:
            data = stream.read(size)
            self.spend(len(data))
            return data

        return read

    def spend(self, size: int) -> None:
        self.left -= size
        if self.left < 0:
            raise UnpackedSizeError


def _as_log(upload: IO[bytes], name: str, budget: _Budget, mask: Mask, new: Callable[[], IO[bytes]]) -> Prepared | None:
    start = _start_of(upload)
    # By name too: documents, wheels and model checkpoints are zip archives as well.
    if start.startswith(b"PK\x03\x04") and name.lower().endswith(".zip"):
        return _repacked(upload, name, budget, mask, new)
    source: IO[bytes] | gzip.GzipFile = upload
    if start.startswith(b"\x1f\x8b"):
        source = gzip.GzipFile(fileobj=upload, mode="rb")
        start, name = _start_of(source), name.removesuffix(".gz") or name
    if not is_text(start):
        return None
    log = LogWriter(new())
    for data in _masked(pieces_of(budget.reader(source)), mask):
        log.write(data)
    return Prepared(name, "text/plain; charset=utf-8", log.file, log, is_scanned=True)


def _repacked(
    upload: IO[bytes], name: str, budget: _Budget, mask: Mask, new: Callable[[], IO[bytes]]
) -> Prepared | None:
    """The same archive with its texts masked, and those texts as one log, each under its name."""
    # Counted before the archive is opened, which would build an object for each member.
    if sum(block.count(_ZIP_MEMBER) for block in iter(partial(upload.read, 1024**2), b"")) > 20 * _MOST_MEMBERS:
        return None
    log, copy, is_scanned = LogWriter(new()), new(), True
    with zipfile.ZipFile(upload) as archive, zipfile.ZipFile(copy, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as out:
        members = [member for member in archive.infolist() if not member.is_dir()]
        is_readable = all(m.compress_type in _ZIP_METHODS and not m.flag_bits & _ZIP_ENCRYPTED for m in members)
        if len(members) > _MOST_MEMBERS or not is_readable:
            return None
        # A member never gives more than its declared size.
        budget.spend(sum(member.file_size for member in members))
        for member in members:
            path = _harmless_path(mask(storable(_member_name(member))))
            with archive.open(member) as source, out.open(path, "w") as target:
                if not is_text(_start_of(source)):
                    shutil.copyfileobj(source, target)
                    is_scanned &= not member.file_size
                    continue
                log.write(b"\n" * (not log.ends_in_break) + f"==> {path} <==\n".encode())
                for data in _masked(pieces_of(source.read), mask):
                    target.write(data)
                    log.write(data)
    return Prepared(name, "application/zip", copy, log, is_scanned) if log.size else None


def _member_name(member: zipfile.ZipInfo) -> str:
    """Chinese Windows writes names in GBK, and does not say so."""
    with suppress(UnicodeError, NotTextError):
        if not member.flag_bits & _ZIP_UTF8_NAME:
            return decode(member.filename.encode("cp437"))
    return member.filename


def _harmless_path(path: str) -> str:
    parts = PurePosixPath(" ".join(path.replace("\\", "/").split())).parts
    return "/".join(part for part in parts if part.strip("./")) or "unnamed"


def _masked(pieces: Iterable[str], mask: Mask) -> Iterator[bytes]:
    return (mask(storable(piece)).encode() for piece in pieces)


def _start_of(stream: IO[bytes] | gzip.GzipFile) -> bytes:
    stream.seek(0)
    start = stream.read(SAMPLE_BYTES)
    stream.seek(0)
    return start


def _image_type(start: bytes) -> str:
    if start[:4] == b"RIFF" and start[8:12] == b"WEBP":
        return "image/webp"
    return next((kind for mark, kind in _IMAGES.items() if start.startswith(mark)), "")
