"""Dates as trackers and spreadsheets spell them."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import datetime, timedelta, timezone, tzinfo

from dateutil import parser

_NUMERIC = re.compile(r"(\d\d?)([./-])(\d\d?)\2(?:\d{4}|\d\d)(?!\d)")
_CHINESE_DATE = re.compile(r"(\d{4}) ?年 ?(\d\d?) ?月 ?(\d\d?) ?日")
_CHINESE_MONTHS = dict(
    zip(
        "十一月 十二月 一月 二月 三月 四月 五月 六月 七月 八月 九月 十月".split(),  # noqa: SIM905
        "Nov Dec Jan Feb Mar Apr May Jun Jul Aug Sep Oct".split(),  # noqa: SIM905
        strict=True,
    )
)
_HALF_OF_DAY = re.compile(r"(上午|下午) ?([\d:]+)|([\d:]+) ?(上午|下午)")
_SPREADSHEET_EPOCH = datetime.fromisoformat("1899-12-30")
_PROBES = [datetime.fromisoformat(day) for day in ("2000-01-01", "2004-03-03")]


def day_comes_first(values: Iterable[str]) -> bool | None:
    """What the dates of a file say of themselves: one 25/05 settles every 01/02."""
    for value in values:
        if found := _NUMERIC.match(unicodedata.normalize("NFKC", value).strip()):
            first, second = int(found[1]), int(found[3])
            if (first > 12) != (second > 12):
                return first > 12
    return None


def read_date(value: str, *, day_first: bool | None, zone: tzinfo) -> datetime:
    """Raises ValueError, with a message for the person who has the file."""
    text = _in_english(unicodedata.normalize("NFKC", value).strip())
    if re.fullmatch(r"\d{5}(?:[.,]\d+)?", text):
        seconds = round(float(text.replace(",", ".")) * 86_400)
        return (_SPREADSHEET_EPOCH + timedelta(seconds=seconds)).replace(tzinfo=zone)
    if re.fullmatch(r"\d{10}|\d{13}", text):
        return datetime.fromtimestamp(int(text[:10]), zone)
    numeric = _NUMERIC.match(text)
    if numeric and day_first is None and int(numeric[1]) != int(numeric[3]):
        raise ValueError(f"{value!r} may have the day or the month first. Add --dates dmy or --dates mdy.")
    try:
        # Read twice, because the parser fills what is missing from a default.
        times = {
            parser.parse(text, default=probe, dayfirst=bool(numeric and day_first), tzinfos=_zone) for probe in _PROBES
        }
    except (ValueError, OverflowError):
        times = set()
    if len(times) != 1:
        raise ValueError(f"{value!r} is not a whole date. Write it as 2025-05-25 09:33, with any zone as +08:00.")
    time = times.pop()
    return time if time.tzinfo else time.replace(tzinfo=zone)


def _zone(name: str | None, offset: int | None) -> tzinfo | None:
    """A name such as CST means several zones."""
    if name and offset is None:
        raise ValueError(name)
    return None if offset is None else timezone(timedelta(seconds=offset))


def _in_english(text: str) -> str:
    text = _CHINESE_DATE.sub(r"\1-\2-\3 ", text)
    for chinese, english in _CHINESE_MONTHS.items():
        text = text.replace(chinese, english)
    # People mean +8 by GMT+8, and the parser would read it as POSIX does.
    text = re.sub(r"(?:GMT|UTC)(?=[+-])", "", text)
    return _HALF_OF_DAY.sub(lambda f: f" {f[2] or f[3]} {'AM' if '上午' in f.groups() else 'PM'}", text)
