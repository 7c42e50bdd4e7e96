"""Draw a text as a terminal would show it."""

from base64 import b64decode
from io import BytesIO
from pathlib import Path
from unicodedata import east_asian_width

PIXEL = b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)
FONTS = Path("/usr/share/fonts")
_CELL = (9, 20)
_MARGIN = 10


def screenshot(text, *, dark=False, columns=100):
    from PIL import Image, ImageDraw, ImageFont

    narrow = ImageFont.truetype(next(FONTS.rglob("DejaVuSansMono.ttf")), 15)
    wide = ImageFont.truetype(next(FONTS.rglob("NotoSansCJK-Regular.ttc")), 16, index=2)
    cells = list(_cells(text, columns))
    size = (columns * _CELL[0] + 2 * _MARGIN, (cells[-1][0] + 1) * _CELL[1] + 2 * _MARGIN)
    picture = Image.new("RGB", size, "#1e1e1e" if dark else "white")
    draw = ImageDraw.Draw(picture)
    for row, column, character in cells:
        place = (_MARGIN + column * _CELL[0], _MARGIN + row * _CELL[1] + 15)
        font = wide if _width(character) == 2 else narrow
        draw.text(place, character, "#d4d4d4" if dark else "#202020", font, anchor="ls")
    file = BytesIO()
    picture.save(file, "PNG")
    return file.getvalue()


def _cells(text, columns):
    row = 0
    for line in text.expandtabs().splitlines():
        column = 0
        for character in line:
            if column + _width(character) > columns:
                row, column = row + 1, 0
            yield row, column, character
            column += _width(character)
        row += 1


def _width(character):
    return 2 if east_asian_width(character) in "WF" else 1
