"""Serve the `match` command as one file, for a CI job that has nothing but Python."""

from functools import cache
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from django.http import FileResponse, HttpRequest
from django.views.decorators.http import require_safe

from kb import client

_MAIN = """\
import sys

if sys.version_info < (3, 9):
    sys.stderr.write("dejalog.pyz needs Python 3.9 or later.\\n")
    sys.exit(2)
if sys.argv[1:2] != ["match"]:
    sys.stderr.write("usage: python3 dejalog.pyz match [--help] FILE --url URL\\n")
    sys.exit(2)

try:
    from kb.client.command import main

    sys.exit(main(sys.argv[2:]))
except Exception:
    sys.excepthook(*sys.exc_info())
    sys.exit(3)  # Python's own 1 would mean that no case was found.
"""


@require_safe
def one_file_client(request: HttpRequest) -> FileResponse:
    return FileResponse(BytesIO(_archive()), as_attachment=True, filename="dejalog.pyz")


@cache
def _archive() -> bytes:
    modules = sorted(Path(client.__file__).parent.glob("*.py"))
    files = {f"kb/client/{module.name}": module.read_text("utf-8") for module in modules}
    file = BytesIO()
    file.write(b"#!/usr/bin/env python3\n")
    with ZipFile(file, "a") as archive:
        for name, text in {"__main__.py": _MAIN, "kb/__init__.py": "", **files}.items():
            # With no date in it, every node serves the same bytes.
            archive.writestr(ZipInfo(name), text, ZIP_DEFLATED)
    return file.getvalue()
