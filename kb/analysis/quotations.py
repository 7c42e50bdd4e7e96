"""Cut the messages that a person quotes out of their sentences."""

import re
from collections.abc import Iterator

_MAX_QUOTATIONS = 6
_MIN_LENGTH = 8
_EXAMINED_END = 300
_MARKED = re.compile(
    r"""
      `+ ([^`]+) `+
    | (?<!\w) " ([^"]+) " | “ ([^“”]+) ” | 「 ([^「」]+) 」 | \*\* ([^*]+) \*\*
    | (?<![\w']) ' ((?:[^']|(?<=\w)'(?=\w))+) ' (?!\w)
    """,
    re.VERBOSE | re.ASCII,
)
_MESSAGE_START = re.compile(
    r"""
      \b[\w.]*[a-zA-Z](?:Error|Exception):[ ]
    | \b(?:[A-Z]\w+\ )?(?:fatal\ error|error|ERROR):\ (?=\S)
    | (?i:segmentation\ fault|段错误)
    """,
    re.VERBOSE | re.ASCII,
)
_INTRODUCED = re.compile(
    r"(?:\b(?:errors?|message|says|get|got|shows|following|with)\ ?: "
    r"|(?:报错|提示|错误|显示)[:：]? ?)(?=[ -~]{8})"
)
_SPEECH_RESUMES = re.compile(
    r"""
      [.,]?\ (?:(?:and|but|so|when|whenever|if|after|while|because|as\ soon\ as)\ )?
      (?:I|I'm|I've|[Mm]y|[Aa]nyone|Any(?=\ (?:idea|help|hint|advice|suggestion)))[ ]
    | (?<=\w['"])\ (?:when|whenever|while|after)[ ]
    | [，。！ ]?(?:请问|请教|求助|怎么|我|谢谢)
    """,
    re.VERBOSE,
)
# Programs say "you" too, and 我 stands in other words and in the names of folders.
_REMARK = re.compile(
    r"""
      (?<=[^\s:：])\ (?=[\u4e00-\u9fff]) [^\s/\\]*? (?:请问|请教|求助|怎么|谢谢|(?<!自)我|[吗呢？])
    | (?<=\S) [，。！ ]? (?:请问|请教|求助)
    """,
    re.VERBOSE,
)
_CHINESE = re.compile(r" ?[，。！？；（\u4e00-\u9fff]")
_ENDS_IN_ENGLISH = re.compile(r"[^:\s] +\S*[^:\s]$")


def marked_quotations(sentence: str) -> list[str]:
    """Return what stands in quotation marks, backticks or bold type."""
    return [
        quoted
        for found in _MARKED.finditer(sentence)
        if len(quoted := found[found.lastindex or 0].strip()) >= _MIN_LENGTH
    ][:_MAX_QUOTATIONS]


def unmarked_quotations(sentence: str) -> Iterator[str]:
    """Yield what begins as an error does, or follows "it says:", up to where the person goes on."""
    if introduced := _INTRODUCED.search(sentence):
        start = introduced.end()
    elif begun := _MESSAGE_START.search(sentence):
        start = begun.start()
    else:
        return
    if (begun := _MESSAGE_START.search(sentence)) and begun[0].strip() != "error:":
        start = min(start, begun.start())
    yield without_speech(sentence[start:])


def without_speech(message: str) -> str:
    """Cut off the words that a person added after a message."""
    if not message[:1].isascii():
        return message
    if resumed := _SPEECH_RESUMES.search(message, _MIN_LENGTH):
        message = message[: resumed.start()]
    # Chinese after a label such as "Error:" is the message. After English words it is the person.
    if chinese := _CHINESE.search(message):
        before = message[: chinese.start()]
        if len(before) >= _MIN_LENGTH and _ENDS_IN_ENGLISH.search(before[-_EXAMINED_END:]):
            return before
    return message


def split_at_remark(record: str, message_start: int) -> list[str]:
    """Split a log's record from a person's Chinese remark that runs on after it, if one does."""
    remark = _REMARK.search(record, message_start + 1)
    return [record[: remark.start()], record[remark.start() :].strip()] if remark else [record]
