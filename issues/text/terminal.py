"""What a terminal would have shown of a line."""

import re

_ESCAPES = re.compile(r"\x1b(?:\[[0-9;?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\([A-Z])")


def without_escapes(text: str) -> str:
    return _ESCAPES.sub("", text)
