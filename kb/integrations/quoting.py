"""Quote people's words at another service, where they must mention nobody and command nothing."""

import re

from issues.text.split import FENCE, split

_BREAK = "\u200b"
_ACTIVE = re.compile(
    r"""
      (?P<code>(?<!`)`[^`]+`(?!`))
    | (?:!?\[(?P<label>[\w ,.'-]*)\]\()? (?P<url>https?://[^\s<>`()|]*[\w/]) (?(label)\))
    | (?P<name>@|[\#!](?=[0-9A-Z]))
    | [\\`<>&\[\]|~$] | ^:(?=-) | (?<=-):$  # The last two would begin a table.
    """,
    re.VERBOSE,
)
_OTHER_BREAKS = re.compile("[\r\v\f\x85\u2028\u2029]")


def quoted(text: str) -> str:
    """Return a block quotation. No line of it begins with a slash, as a quick action must."""
    lines = []
    for block in split(_OTHER_BREAKS.sub(" ", text)):
        own = [line for line in block.lines if not FENCE.match(line)]
        lines += [*(_fenced(own) if block.is_log else map(in_line, own)), ""]
    return "\n".join(f"> {line}".rstrip() for line in lines[:-1])


def quoted_log(line: str) -> str:
    return "\n".join(f"> {one}" for one in _fenced([" ".join(line.split())]))


def in_line(text: str) -> str:
    """Return one line of prose whose only markup is inline code, addresses and emphasis."""
    return _ACTIVE.sub(_inert, " ".join(text.split()))


def _inert(found: re.Match[str]) -> str:
    if found["code"]:
        return found["code"]
    if found["url"]:
        return f"{found['label'] or ''} <{found['url']}>".lstrip()
    return found["name"] + _BREAK if found["name"] else "\\" + found[0]


def _fenced(lines: list[str]) -> list[str]:
    longest = max((len(run) for line in lines for run in re.findall("`+", line)), default=0)
    fence = "`" * max(longest + 1, 3)
    return [fence, *lines, fence]
