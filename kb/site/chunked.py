"""Give a chunked request body a length. gunicorn adds none, and Django then reads nothing."""

from collections.abc import Iterable
from tempfile import SpooledTemporaryFile
from typing import IO
from wsgiref.types import InputStream, StartResponse, WSGIApplication, WSGIEnvironment

from django.conf import settings

_BLOCK_BYTES = 65_536


def with_lengths(application: WSGIApplication) -> WSGIApplication:
    def measuring(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        is_chunked = "chunked" in environ.get("HTTP_TRANSFER_ENCODING", "").lower()
        if not (is_chunked and environ.get("wsgi.input_terminated")):
            return application(environ, start_response)
        with SpooledTemporaryFile(settings.FILE_UPLOAD_MAX_MEMORY_SIZE) as body:
            length = _copy(environ["wsgi.input"], body)
            environ.update({"wsgi.input": body, "CONTENT_LENGTH": str(length)})
            return application(environ, start_response)

    return measuring


def _copy(source: InputStream, target: IO[bytes]) -> int:
    """Stop just past the limit. The length is then enough to have the request refused."""
    while target.tell() <= settings.MAX_REQUEST_BYTES and (block := source.read(_BLOCK_BYTES)):
        target.write(block)
    length = target.tell()
    target.seek(0)
    return length
