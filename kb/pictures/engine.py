"""Find the text in a picture, with RapidOCR. Its models come with its package."""

from functools import cache
from importlib.util import find_spec
from threading import Lock
from typing import IO, Any

from django.utils.translation import gettext as _

from issues.errors import RateLimitError, RefusalError, TooLargeError
from kb.pictures.rows import Box, text_from

_MAX_MEGAPIXELS = 25
_MAX_BOXES = 300  # The time that reading takes grows with them.
_PATIENCE_SECONDS = 30
_FORMATS = ("PNG", "JPEG", "WEBP", "GIF")
_OPTIONS = {
    "Global.log_level": "critical",
    "Global.use_cls": False,  # Screenshots are upright.
    "Global.max_side_len": 2_560,
    "Det.limit_side_len": 32,  # Enlarging a picture only costs time.
    "Det.max_candidates": _MAX_BOXES,
    "Rec.rec_batch_num": 1,  # A batch is padded to its widest row.
    "EngineConfig.onnxruntime.intra_op_num_threads": 1,
}

_one_at_a_time = Lock()


class NotInstalledError(RefusalError):
    code = "unsupported_media_type"
    status = 415


@cache
def is_installed() -> bool:
    return all(map(find_spec, ("rapidocr", "onnxruntime")))


def recognise(file: IO[bytes]) -> str:
    """Return the picture's text, with its secrets still in it."""
    if not is_installed():
        message = _(
            "This site cannot read pictures. Paste the text instead, or ask its operator "
            'to run: pip install ".[ocr]"'
        )
        raise NotInstalledError(message, "text")
    if not _one_at_a_time.acquire(timeout=_PATIENCE_SECONDS):
        message = _("Other pictures are being read. Try again in a moment.")
        raise RateLimitError(message, _PATIENCE_SECONDS)
    try:
        picture = _decoded(file)
        return text_from(_boxes_in(picture), picture.width)
    finally:
        _one_at_a_time.release()


def _decoded(file: IO[bytes]) -> Any:
    from PIL import Image, ImageOps

    too_large = _("A picture may have at most %(limit)d megapixels.") % {"limit": _MAX_MEGAPIXELS}
    try:
        picture = Image.open(file, formats=_FORMATS)
        if picture.width * picture.height > _MAX_MEGAPIXELS * 10**6:
            raise TooLargeError(too_large, "text")
        upright = ImageOps.exif_transpose(picture).convert("RGBA")
    except Image.DecompressionBombError:
        raise TooLargeError(too_large, "text") from None
    except (OSError, SyntaxError, ValueError):
        raise RefusalError(_("This picture is damaged, or is no picture."), "text") from None
    # Both light and dark text show on grey, where a picture has no background of its own.
    return Image.alpha_composite(Image.new("RGBA", upright.size, "grey"), upright).convert("RGB")


def _boxes_in(picture: Any) -> list[Box]:
    from rapidocr.utils.process_img import ResizeImgError

    try:
        found = _engine()(picture)
    except ResizeImgError:
        return []  # It is too thin to hold text.
    if not getattr(found, "txts", None):
        return []
    return [
        Box(text.strip(), *corners.min(axis=0).tolist(), *corners.max(axis=0).tolist())
        for corners, text in zip(found.boxes, found.txts, strict=True)
        if text.strip()
    ]


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    return RapidOCR(params=_OPTIONS)
