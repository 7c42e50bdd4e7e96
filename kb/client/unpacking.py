"""Open what the standard library can, so that it can be masked before it is sent."""

from __future__ import annotations

import bz2
import gzip
import lzma
import re
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from io import BufferedIOBase, BytesIO
from typing import IO

from kb.client.secrets import Masker

# The server's default limits.
_MAX_MEGABYTES = 200
_MAX_MEMBERS = 1_000
_MAX_DEPTH = 3
# A .gz in a .tar.gz is read three times on its way to being text.
_MAX_COPIES = 3

_DECOMPRESSORS: dict[bytes, Callable[[BytesIO], BufferedIOBase]] = {
    rb"\x1f\x8b": lambda file: gzip.GzipFile(fileobj=file),
    rb"BZh[1-9](?:1AY&SY|\x17rE8P\x90)": bz2.BZ2File,
    rb"\xfd7zXZ\0": lzma.LZMAFile,
}
_ZSTD = re.compile(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18")
_PICTURE = re.compile(rb"\x89PNG\r\n|\xff\xd8\xff|RIFF....WEBP", re.DOTALL)
_ZIP = b"PK\x03\x04"
_ZIP_UTF8_NAME = 0x800
# RuntimeError is a zip's missing password or unknown method.
DAMAGE = (
    OSError,
    EOFError,
    ValueError,
    RuntimeError,
    lzma.LZMAError,
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
)


class LimitError(Exception):
    pass


@dataclass(frozen=True)
class Body:
    data: bytes
    content_type: str
    unopened: list[str] = field(default_factory=list)  # The names of files that go as they came.


def masked_body(data: bytes, name: str, masker: Masker) -> Body:
    """Mask a lone log as text, or repack an archive's masked files as one flat tar.gz."""
    unpacker = _Unpacker()
    data = unpacker.decompressed(data)
    if _ZSTD.match(data) or _PICTURE.match(data):
        return Body(data, "application/octet-stream", [name])
    if not (data.startswith(_ZIP) or _is_tar(data)):
        return Body(masker.mask_bytes(data), "text/plain")
    return _packed(unpacker.files_in(data), unpacker, masker)


def masked_bundle(files: Mapping[str, bytes], masker: Masker) -> Body:
    """Pack several files, and what the archives among them hold, as one flat tar.gz."""
    unpacker = _Unpacker()
    members = (one for name, data in files.items() for one in unpacker.files_of(name, data))
    return _packed(members, unpacker, masker)


def _packed(files: Iterable[tuple[str, bytes]], unpacker: _Unpacker, masker: Masker) -> Body:
    packed = BytesIO()
    with tarfile.open(
        fileobj=packed, mode="w:gz", compresslevel=1, format=tarfile.GNU_FORMAT, encoding="utf-8"
    ) as tar:
        for path, content in files:
            entry = tarfile.TarInfo(masker.mask_text(path))
            masked = content if path in unpacker.unopened else masker.mask_bytes(content)
            entry.size = len(masked)
            tar.addfile(entry, BytesIO(masked))
    return Body(
        packed.getvalue(),
        "application/octet-stream",
        [masker.mask_text(path) for path in unpacker.unopened],
    )


@dataclass
class _Unpacker:
    unpacked_bytes: int = 0
    members: int = 0
    unopened: list[str] = field(default_factory=list)

    def decompressed(self, data: bytes, depth: int = 0) -> bytes:
        for mark, open_compressed in _DECOMPRESSORS.items():
            if re.match(mark, data):
                _check_depth(depth)
                return self.decompressed(self._read(open_compressed(BytesIO(data))), depth + 1)
        return data

    def files_in(
        self, archive: bytes, prefix: str = "", depth: int = 0
    ) -> Iterator[tuple[str, bytes]]:
        _check_depth(depth)
        for name, file in _tar_files(archive) if _is_tar(archive) else _zip_files(archive):
            yield from self.files_of(prefix + name, self._read(file), depth)

    def files_of(self, path: str, content: bytes, depth: int = 0) -> list[tuple[str, bytes]]:
        """Return a file, or those that it holds if it is an archive."""
        self.members += 1
        if self.members > _MAX_MEMBERS:
            raise LimitError(f"An archive may hold at most {_MAX_MEMBERS} files.")
        try:
            return list(self._opened(path, content, depth))
        except DAMAGE:
            self.unopened.append(path)
            return [(path, content)]

    def _opened(self, path: str, content: bytes, depth: int) -> Iterator[tuple[str, bytes]]:
        content = self.decompressed(content)
        if _is_tar(content) or (content.startswith(_ZIP) and path.lower().endswith(".zip")):
            yield from self.files_in(content, f"{path}/", depth + 1)
            return
        if _ZSTD.match(content):
            self.unopened.append(path)
        yield path, content

    def _read(self, file: IO[bytes] | BufferedIOBase) -> bytes:
        max_bytes = _MAX_MEGABYTES * 1024**2
        content = BytesIO()
        while block := file.read(1024**2):
            content.write(block)
            self.unpacked_bytes += len(block)
            if content.tell() > max_bytes or self.unpacked_bytes > _MAX_COPIES * max_bytes:
                raise LimitError(f"This unpacks to more than {_MAX_MEGABYTES} MB.")
        return content.getvalue()


def _check_depth(depth: int) -> None:
    if depth == _MAX_DEPTH:
        raise LimitError(f"Archives may be nested at most {_MAX_DEPTH} deep.")


def _is_tar(data: bytes) -> bool:
    try:
        tarfile.TarInfo.frombuf(data[: tarfile.BLOCKSIZE], "utf-8", "replace")
    except tarfile.HeaderError:
        return False
    return True


def _tar_files(data: bytes) -> Iterator[tuple[str, IO[bytes]]]:
    with tarfile.open(fileobj=BytesIO(data), mode="r:", encoding="utf-8") as archive:
        for member in archive:
            if member.isreg() and (file := archive.extractfile(member)):
                yield member.name, file


def _zip_files(data: bytes) -> Iterator[tuple[str, IO[bytes]]]:
    with zipfile.ZipFile(BytesIO(data)) as archive:
        for member in archive.infolist():
            if member.filename.endswith("/") or stat.S_ISLNK(member.external_attr >> 16):
                continue
            name = member.filename
            if not member.flag_bits & _ZIP_UTF8_NAME:
                # The server is given the name's own bytes, and finds their encoding.
                name = name.encode("cp437").decode(errors="surrogateescape")
            yield name, archive.open(member)
