"""Write an attachment's files, and write them again when a secret must go."""

import math
import re
import secrets
import struct
from collections.abc import Collection, Iterable
from contextlib import suppress
from io import BytesIO
from typing import IO

import imagesize
from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.dispatch import Signal
from django.utils.translation import gettext as _

from issues import limits
from issues.attachments.budget import UnpackedSizeError
from issues.attachments.intake import Prepared, prepared
from issues.attachments.log_writer import LogWriter
from issues.attachments.scanning import Mask
from issues.errors import TooLargeError
from issues.models import Attachment
from issues.models.attachments import FILE_NAME_LENGTH
from issues.text.intake import pieces_of, storable
from issues.text.masks import Masker

# Sent with `attachment` when a picture's text has changed.
text_replaced = Signal()

_MAX_MEGAPIXELS = 100
_INVISIBLE = re.compile("[\x00-\x1f\x7f\u202a-\u202e\u2066-\u2069]")


def store(attachment: Attachment, file: IO[bytes], name: str) -> Attachment:
    """Give an attachment its content, with secrets masked."""
    masker = Masker()
    _write(attachment, file, name, masker.mask_piece)
    # A password that the end of a file names may stand bare at its start.
    rewrite_if_holding(attachment, masker.masked_values(), masker.mask)
    return attachment


def rewrite_if_holding(attachment: Attachment, values: Collection[str], mask: Mask) -> bool:
    """Mask a file again if its name or text holds any of the values. Return whether it did."""
    if not values or not _holds_any(attachment, values):
        return False
    if attachment.kind == Attachment.Kind.IMAGE:
        text = attachment.recognized_text or ""
        attachment.name = mask(attachment.name)[-FILE_NAME_LENGTH:]
        attachment.shows_secret |= mask(text) != text
        set_text(attachment, mask(text))
        return True
    with default_storage.open(attachment.file.name) as file:
        _write(attachment, file, attachment.name, mask)
    return True


def set_text(picture: Attachment, text: str) -> None:
    """Save a picture with the text that it shows, which the caller has masked."""
    replaced = picture.stored_names - {picture.file.name}
    log = LogWriter(BytesIO())
    log.write(text.encode())
    log.file.seek(0)
    picture.text = default_storage.save(_new_name(), File(log.file)) if text.strip() else ""
    picture.text_size = log.size
    picture.line_count = log.line_count
    picture.line_starts = log.line_starts
    picture.save()
    text_replaced.send(Attachment, attachment=picture)
    transaction.on_commit(lambda: delete_files(replaced), robust=True)


def _holds_any(attachment: Attachment, values: Collection[str]) -> bool:
    if any(value in attachment.name for value in values):
        return True
    if not attachment.text:
        return False
    with default_storage.open(attachment.text.name) as text:
        return any(value in piece for piece in pieces_of(text.read, "utf-8") for value in values)


def _write(attachment: Attachment, file: IO[bytes], name: str, mask: Mask) -> None:
    limit = settings.MAX_ATTACHMENT_BYTES
    replaced = attachment.stored_names
    if file.seek(0, 2) > limit:
        raise limits.file_too_large()
    base_name = storable(re.split(r"[/\\]", name)[-1])
    name = mask(_INVISIBLE.sub("", base_name)).strip()[-FILE_NAME_LENGTH:]
    written: list[str] = []
    try:
        with prepared(file, name or "file", limit, mask) as ready:
            log = ready.log
            attachment.kind = _kind_of(ready)
            if attachment.kind == Attachment.Kind.IMAGE:
                _check_picture(ready.file)
            attachment.name = ready.name
            attachment.content_type = ready.content_type
            attachment.size = ready.file.seek(0, 2)
            attachment.is_scanned = ready.is_scanned
            # A plain log is its own text, and is stored once.
            for content in dict.fromkeys([ready.file, log.file if log else ready.file]):
                written.append(_new_name())
                content.seek(0)
                written[-1] = default_storage.save(written[-1], File(content))
            attachment.file = written[0]
            attachment.text = written[-1] if log else ""
            if log:
                attachment.text_size = log.size
                attachment.line_count = log.line_count
                attachment.line_starts = log.line_starts
            attachment.save()
    except UnpackedSizeError:
        raise limits.file_too_large() from None
    except Exception:
        delete_files(written)
        raise
    transaction.on_commit(lambda: delete_files(replaced), robust=True)


def _kind_of(ready: Prepared) -> Attachment.Kind:
    if ready.log:
        return Attachment.Kind.LOG
    if ready.content_type.startswith("image/"):
        return Attachment.Kind.IMAGE
    return Attachment.Kind.FILE


def _check_picture(file: IO[bytes]) -> None:
    """Refuse a picture whose header claims too many pixels for readers' browsers to decode."""
    file.seek(0)
    with suppress(ValueError, struct.error):
        if math.prod(imagesize.get(BytesIO(file.read(1024**2)))) > _MAX_MEGAPIXELS * 10**6:
            raise TooLargeError(
                _("A picture may have at most %(limit)d megapixels.") % {"limit": _MAX_MEGAPIXELS},
                "file",
            )


def _new_name() -> str:
    name = secrets.token_hex(16)
    return f"{name[:2]}/{name}"


def delete_files(names: Iterable[str]) -> None:
    for name in names:
        default_storage.delete(name)
