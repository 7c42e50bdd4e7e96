"""Turn an upload into what is stored, a piece at a time.

A log is unpacked, decoded and masked. Other files stay as they are.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from tempfile import TemporaryFile
from typing import IO

from django.utils.translation import gettext as _

from issues import limits
from issues.attachments.budget import Budget, UnpackedSizeError
from issues.attachments.compression import compression_of
from issues.attachments.log_writer import LogWriter
from issues.attachments.scanning import Mask, Scanner, archive_type, start_of
from issues.errors import RefusalError, TooLargeError

_IMAGES = {b"\x89PNG\r\n\x1a\n": "image/png", b"\xff\xd8\xff": "image/jpeg", b"GIF8": "image/gif"}
_TEXT = "text/plain; charset=utf-8"


@dataclass(frozen=True)
class Prepared:
    name: str
    content_type: str
    file: IO[bytes]
    log: LogWriter | None = None
    is_scanned: bool = False


@contextmanager
def prepared(
    upload: IO[bytes], name: str, limit: int, mask: Mask, encoding: str | None = None
) -> Iterator[Prepared]:
    """Prepare an upload for storing. Raise UnpackedSizeError once it unpacks to over `limit`."""
    start = start_of(upload)
    compression = compression_of(start)
    with TemporaryFile() as text, TemporaryFile() as copy:
        log = LogWriter(text)
        scanner = Scanner(log, Budget(limit), mask, encoding)
        if not scanner.scan(upload, copy, name) or not log.size:
            yield Prepared(name, image_type(start) or "application/octet-stream", upload)
        elif scanner.found_archive:
            content_type = compression.content_type if compression else archive_type(start, name)
            yield Prepared(name, content_type, copy, log, scanner.is_complete)
        else:
            plain_name = name.removesuffix(compression.suffix) if compression else name
            yield Prepared(plain_name or name, _TEXT, text, log, is_scanned=True)


def text_of(upload: IO[bytes], name: str, limit: int, encoding: str | None = None) -> str:
    """Return the text of a file that is only looked up, with its secrets still in it."""
    try:
        with prepared(upload, name, limit, str, encoding) as ready:
            if not ready.log:
                raise RefusalError(
                    _("This file holds no text, or is a damaged or locked archive."), "text"
                )
            ready.log.file.seek(0)
            return ready.log.file.read().decode()
    except UnpackedSizeError:
        raise limits.too_large(limit) from None
    except TooLargeError as error:
        raise TooLargeError(error.detail, "text") from None


def is_packed(start: bytes, name: str) -> bool:
    return bool(compression_of(start) or archive_type(start, name))


def image_type(start: bytes) -> str:
    if start[:4] == b"RIFF" and start[8:12] == b"WEBP":
        return "image/webp"
    return next((kind for mark, kind in _IMAGES.items() if start.startswith(mark)), "")
