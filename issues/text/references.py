"""`@name` and `#123`, as they stand in a run of plain prose."""

import re
from collections.abc import Collection

REFERENCE = re.compile(
    r"(?<![A-Za-z0-9_@＠#&/])"
    r"(?:[@＠](?P<name>\w[\w.+@-]{0,149})|#(?P<number>[1-9][0-9]{0,8})(?![A-Za-z0-9]))"
)
# Chinese puts no space after a name, so a name in Chinese ends only where a common opener begins.
_NAME_ENDS = re.compile(
    r"""
      (?= [.+@-]* $ )
    | (?<= [A-Za-z0-9_] ) (?= [.+@-]* [^\x00-\x7f] )
    | (?<= [^\x00-\x7f] ) (?= 请|你|您|我|麻烦|帮[忙我]|看[一下看]|这[个是里]
                              | 能[不否]|可以|谢谢|感谢|老师|大佬 )
    """,
    re.VERBOSE,
)


def possible_names(typed: str) -> list[str]:
    """Return the names that a mention may mean, longest first. A sentence may end with one."""
    return [typed[: end.start()].lower() for end in _NAME_ENDS.finditer(typed) if end.start()][::-1]


def name_meant(typed: str, known: Collection[str]) -> str:
    return next((name for name in possible_names(typed) if name in known), "")
