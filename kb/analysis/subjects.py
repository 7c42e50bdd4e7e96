"""Find what a message is about: the names that make it another failure when they change."""

import re

from kb.analysis.signature import without_volatile

_MAX_SUBJECTS = 6
_MAX_LENGTH = 80
# These identify a failure whatever is said of them.
_LIBRARY = re.compile(
    r"(?<![\w+/@-])(?:[\w+-]+/)*[\w+-]+(?:\.(?:so|h|hpp|cuh|dll|dylib|jar|ko)\b(?!:\d)|-dev(?:el)?\b)"
    r"|@[\w-]+/[\w.-]+"
)
# These do so only where they are missing or unknown. Elsewhere they are an input's name.
_NAME = re.compile(
    r"""
      (?<!\w) ['"`] \ ? ([A-Za-z_@.][\w./:<>+@-]*) (?:\(.*?\))? ['"`]
    | (?<!^) \[ ([A-Za-z][\w:.]+) [\],]
    | (?<![\w.+-]) ( [A-Za-z_]\w*(?:(?:[_.-]|::)[\w+]+)+ | [a-z]+[A-Z][a-z]\w+ ) (?![\w.:(])
    | (?:(?<=:\ )|(?<=package\ )|(?<=module\ )) ([\w+.-]+)
      (?=$|\ \(|\ but\ |:\ command|:\ 未找到命令)
    | (?<![\w+.-]) ( [\w+-]+\.\w+ ) (?=:\ No\ such\ file)
    | (?<![\w./-]) ( [a-z][\w-]*/[a-z][\w-]* ) (?![\w./])
    """,
    re.VERBOSE | re.ASCII,
)


def subjects_of(message: str, *, says_missing: bool) -> list[str]:
    text = without_volatile(message)
    names = _LIBRARY.findall(text)
    if says_missing:
        rest = _LIBRARY.sub(" ", text)
        names += [found[found.lastindex or 0] for found in _NAME.finditer(rest)]
    return list(dict.fromkeys(name[:_MAX_LENGTH] for name in names))[:_MAX_SUBJECTS]
