"""Tell from its shape alone whether one line was written by a person or by a program."""

import re
from enum import Enum, auto
from functools import lru_cache


class Shape(Enum):
    BLANK = auto()
    LOG = auto()
    PROSE = auto()
    SENTENCE = auto()  # Probably prose, though programs write sentences too.
    CHINESE = auto()  # With no sign of a speaker. It is prose, unless it stands inside a log.
    COMMENT = auto()  # "# Like this". It is a heading, unless it touches a log.
    UNSURE = auto()


_EXAMINED_LENGTH = 400

_LOG_START = re.compile(
    r"""
      \[(?![ xX]\]\ )[^\]]*\](?!\()                         # a tag, but not a link or a check box
    | \(?(?:\d{2,4}[-/])?\d\d?[-/]\d\d?[-T ]\d\d?:\d\d
    | \d\d:\d\d:\d\d | [A-Z][a-z]{2}\ +\d+\ \d\d:
    | (?:TRACE|DEBUG|INFO|NOTICE|WARN|WARNING|ERROR|FATAL|CRITICAL|FAILED|FAIL|PASSED)\b
    | [EWDFV]\ +\S | I\ [\w-]+: | [IWEF]\d{4}\ | [A-Z]{1,3}\d{4,5}[:\[]
    | (?:fatal\ error|fatal|[Ee]rror|warning|note|help|hint|panic)(?:\[\w+\])?:
    | (?:\S+[:：]\ ?)?(?:致命错误|错误|警告)[:：]\ ?[^\s我]
    | [a-z][\w.+-]*[:：]\ ?(?:\S+[:：]\ ?)?(?:无法|不能|未找到|没有那个|权限不够)
    | (?:Program|Thread\ \d+\ \S+)\ (?:received|terminated\ with)\ signal\ SIG
    | (?:段错误|总线错误|已杀死|已放弃)(?:$|\ ?[(（])
    | (?:BUG|Oops|LLVM\ ERROR|CMake\ (?:Error|Warning))\b | what\(\): | terminate\ called[ ]
    | (?:Segmentation\ fault|Aborted|Killed)(?:$|\ +\(core) | time=" | (?:level|ts)=\S
    | \+{2,}\ \S | @?[\w./-]+@\d[\w.-]*\ \w                              # set -x, npm run
    | Trace[Bb]ack\ \( | File\ "[^"]+",\ line | at\ [\w$.<>/]+\ ?\( | Caused\ by: | goroutine\ \d
    | Exception\ (?:in|from|ignored)\ | During\ handling\ of | The\ above\ exception
    | In\ file\ included
    | [│╭╰╷╵] | [×✘]\ [!-~] | [A-Z]:\\[^>]*>                              # boxes, cmd's prompt
    | Cell\ In\ ?\[ | \w+\ {3,}Traceback\ \( | -+>\ \d+\  | \d+\ {5,}\S        # IPython
    | [\w.-]+\[\d+\]:\  | \S+:\(\.\w+\+0x | \S+\.o：
    | FAILURE: | BUILD\ (?:FAILED|SUCCESSFUL) | \*\ What\ went\ wrong:$ | CONFLICT\ \(
    | \S+\ ?:\ (?:fatal\ )?error\ [A-Z]+\d+: | curl:\ \(\d
    | (?:Can't|Died|Undefined|Global|Use\ of|BEGIN)\ .*at\ \S+\ line\ \d+\.$  # Perl
    | (?:\S+\ :\ )?(?:预?依赖|冲突|破坏):\ \S+\ [(但]                 # apt in Chinese
    | 下列软件包有未 | E:\ 无法
    | \S+\ :\ 无法(?:将“|加载文件) | '[^']+'\ 不是内部                     # PowerShell and cmd
    | 所在位置\ \S | At\ \S+\ char:\d | \+\ \w+\ +:\ \S
    | [\w.]*(?:Error|Exception|Warning)(?::|$)
    | (?:[A-Z]:)?[\w./\\~+-]+\.\w+(?::\d+|\(\d+[,)])                    # file:line
    | (?:make|ninja|collect2|ld|bash|sh|[\w.]*/[\w./-]+)(?:\[\d+\])?:\ | npm\ (?:ERR|WARN|error)
    | \(\w+\ pid=\d | \$\ | >>>\ | \S+@\S+:\S*[$\#] | [~/]\S*\ ?[$\#]\ | PS\ [A-Z]:
    | \([\w .=-]+\)\ \S*[$\#>@]
    | \#(?:include|define|pragma|!|\d+\ +(?:0x|\d|\[)) | \d+:\ (?:0x|\w+::) | \d*\ *\|\ {2}
    | [~^]{2,} | \^$ | -->\ | ={3,} | /{2,}
    | [\w.]+(?:\[[^\]]*\][\w.]*)*\ ?[-+*]?=\ ?\S                        # assignment
    | [A-Za-z_][\w.]*\(.*[(),;]$ | [{}\[\]][,;]?$ | "[^"]+":
    | import\ [\w.]+(?:$|,|\ as\ ) | from\ [\w.]+\ import\ | (?:def|class)\ \w+[(:]
    | (?:if|elif|for|while|with)\ .*[(=].*:$ | (?:else|try|finally):$
    """,
    re.VERBOSE | re.ASCII,
)
_COMMAND = re.compile(
    r"(?:sudo|export|source|pip3?|python[\d.]*|docker|git|cmake|\./\S+) \S|[a-z][\w.-]* .*--\w"
    r"|(?:apt|apt-get|dnf|yum|npm|conda|cargo) (?:install|update|run|build)\b"
    r"|(?:cd|mkdir|wget)(?!(?: [a-z]+){3}) \S"
)
# What `set -x` prints: a command with an option, a path or a value, unlike an item of a list.
_TRACED_COMMAND = re.compile(
    r"\+ (?:echo\b|(?:cd|exit|make|set)\b(?!(?: [a-z]+){3})|[\w./'\[-]+(?:=| -\w| \S*/)|\./)"
)
_MARKDOWN = re.compile(
    r"(?:#{1,6}|[-*+]|\d{1,3}[.)]) \S|\*\*\S|\|.*\|$|https?://\S+$|.*(?:`[^`']+`|\]\(\S+\))"
)
_CHINESE = re.compile("[\u4e00-\u9fff]{2}")
_CONVERSATION = re.compile(
    r"我|请问|请教|求助|谢谢|大佬|怎么|为什么|如下|[吗呢吧？]|"
    r"\bI(?:'\w+| (?:am|have|had|get|got|see|saw|ran|run|use|think|want|need|can|was|did|do|also"
    r"|keep|just|still|only|cannot|could|would|will|know|try|found|built|receive|encounter|\w+n't"
    r"|\w+ed))\b"
    r"|\b(?:We|[Mm]y|[Oo]ur|[Tt]hanks|[Aa]nyone|Hi|Hello)\b(?![-_./@:])|\w\?$"
)
_MACHINE_MARKS = re.compile(
    r"\b(?:INFO|WARN|WARNING|ERROR|FATAL)\b|\.[a-z]{1,4}[:(]\d"
    r"|\d:\d\d:\d\d|\b0x[0-9a-f]|\w::\w|\w ?= ?-?\d|\b(?:pid|errno)\b"
)
_SENTENCE = re.compile(r"[A-Z][a-z']*,? .*[.:!]$")
_QUOTE_MARKS = re.compile(r"(?:> ?){1,2}(?!>)")


def shape_of(line: str) -> Shape:
    text = line.strip()
    if not text:
        return Shape.BLANK
    if quote := _QUOTE_MARKS.match(text):
        text = text[quote.end() :].lstrip()
    return _shape_of(text[:_EXAMINED_LENGTH], is_quoted=bool(quote))


# The analyser, the fix judge and the layout each ask about the same lines.
@lru_cache(maxsize=4_096)
def _shape_of(start: str, *, is_quoted: bool) -> Shape:
    if "\x1b[" in start or _LOG_START.match(start) or _TRACED_COMMAND.match(start):
        return Shape.LOG
    if start.startswith("# "):
        return Shape.COMMENT
    if _CONVERSATION.search(start):
        return Shape.PROSE
    if _CHINESE.search(start):
        return Shape.PROSE if start.endswith((":", "：")) else Shape.CHINESE
    if _MARKDOWN.match(start) or _SENTENCE.match(start):
        return Shape.SENTENCE
    if _COMMAND.match(start) or _MACHINE_MARKS.search(start):
        return Shape.LOG
    return Shape.SENTENCE if is_quoted else Shape.UNSURE
