"""Judge a text as a whole: propose its title, and tell whether it is cut off."""

import re

import numpy as np

from issues.text import summary
from issues.text.issue_forms import answers_in, is_form
from kb.analysis.cues import Cue
from kb.analysis.log import Log
from kb.analysis.results import CONFIDENT, Cause

_HEAD_CHARACTERS = 2_000
_STATES_A_PROBLEM = re.compile(
    r"(?i)[错败崩挂慢][^，。]*|无法|不[能了到对上起过行支]|异常|超时|问题|[?？]|fail|error|crash|broke|cannot|n't|\bnot\b"
)
_TAGS = re.compile(
    r"^(?:(?:\[(?!Errno|WinError)[\w /-]{1,30}\]|【\w{1,10}】|(?i:(?:\w+\.? )?bug:))[:： ]*)+"
)
_HASHES = re.compile(r"(?<=[0-9a-f]{6})[0-9a-f]{10,}")
_FOLDERS = re.compile(r"(?<![\w/.-])(?:/[\w.+@-]+){2,}(?=/)")


def proposed_title(text: str, causes: list[Cause]) -> str:
    """Return the author's first line if it states the problem, else the cause."""
    head = text[:_HEAD_CHARACTERS]
    headline = summary.headline(head)
    if is_form(head) and not (causes and causes[0].confidence > CONFIDENT):
        headline = summary.shorten(next(filter(_STATES_A_PROBLEM.search, answers_in(head)), ""))
    if not causes:
        return headline or summary.first_line(head)
    if headline and (_STATES_A_PROBLEM.search(headline) or causes[0].confidence <= CONFIDENT):
        return headline
    return summary.shorten(_FOLDERS.sub("…", _HASHES.sub("…", causes[0].text)))


def without_tags(title: str) -> str:
    """Drop what a tracker's form puts before a title, such as "[Bug]:"."""
    return _TAGS.sub("", title)


def looks_cut_off(log: Log) -> bool:
    """Whether the log stops in the middle of a trace, or says that lines were dropped."""
    written = np.flatnonzero(~log.has(Cue.PROSE, Cue.DECORATION))
    if not len(written):
        return False
    in_trace = log.has(Cue.SOURCE_FOLLOWS, Cue.TRACE_START, Cue.CHAINED)
    last = written[-1]
    ends_in_trace = in_trace[last] or (
        log.cues[last, Cue.SOURCE] and in_trace[last - 2 : last].any()
    )
    ends_promising_more = (
        log.cues[last, Cue.INTRODUCES] and log.has(Cue.FRAME, Cue.EXCEPTION, Cue.ERROR_LEVEL)[last]
    )
    return bool(ends_in_trace or ends_promising_more or log.has(Cue.ELISION).any())
