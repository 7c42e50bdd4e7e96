"""A short piece of Markdown as one line of plain words, for snippets and rows."""

import re

_TAGS = "a|b|br|code|details|div|em|h[1-6]|i|img|li|ol|p|pre|span|strong|summary|t[dhr]|table|ul"
# Each mark is removed by itself, since a piece may begin or end in the middle of a construct.
_MARKS = re.compile(
    rf"""
      <!--.*?(?:-->|$) | </?(?:{_TAGS})(?:\ [^<>]*)?/?(?:>|$)
    | `{{3,}}[\w+#.-]* | ^[ \t]*(?:>[ \t]?)+ | ^[ \t]*\#{{1,6}}[ ]
    | ^[ \t]*[-*+][ ](?:\[[ xX]\][ ])? | ^[ \t]*[-|:= ]{{3,}}$
    """,
    re.VERBOSE | re.MULTILINE,
)
_LINK_MARKS = re.compile(r"!?\[(?=[^\[\]\n]*\]\()|\]\([^\s()]*\)?")
_PAIRED = re.compile(
    r"`([^`\n]+)`|\*\*(?=\S)([^*\n]+)\*\*|~~([^~\n]+)~~|(?<!\S)[_*]([^_*\s][^_*\n]*)[_*](?!\w)"
)


def plain_text(markdown: str) -> str:
    """The caller keeps it short: a few thousand characters at most."""
    text = _LINK_MARKS.sub("", _MARKS.sub(" ", markdown))
    for _depth in range(2):  # Code may stand inside bold.
        text = _PAIRED.sub(lambda pair: pair[pair.lastindex or 0], text)
    return " ".join(text.split())
