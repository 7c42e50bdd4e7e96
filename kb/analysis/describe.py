"""Build a Cause from one record of a log, and from the records around it."""

import re

import numpy as np

from issues.text.patterns import captured
from kb.analysis.categories import Classifier
from kb.analysis.cues import SPECIFIC, Cue
from kb.analysis.log import Log
from kb.analysis.results import Cause, Quote
from kb.analysis.signature import signature_of, stable_words
from kb.analysis.subjects import subjects_of

_MAX_TEXT_LENGTH = 500
_WINDOW_STEP_CHARACTERS = 100
_CONTEXT_RECORDS = 2
_MAX_WRAPPERS = 8
_MAX_CODES = 8
_WRAPPER_REACH_RECORDS = 60
_FRAME_REACH_RECORDS = 20
_MAX_FRAMES = 6
_FRAME_SIGNATURE_LENGTH = 8
_SAYS_MISSING = [Cue.ABSENT, Cue.UNAVAILABLE]
_MAX_NAME_LENGTH = 80
_MIN_SPECIFIC_WORDS = 2
_MAX_STOCK_WORDS = 4
_LOCATION = re.compile(r"\S*[\w)]\.\w+(?::\d+(?::\d+)?|:\[\d+,\d+\]|\(\d+(?:,\d+)?\)):? +(?=\S)")
_NUMBERING = re.compile(r"^\d+: ")
_EMPHASISED = re.compile(r'"([^"]+)"|\*\*([^*]+)(?:\*\*)?')
# A heading, an exception with no message, or a null pointer: such words fit many causes.
_HAS_MANY_CAUSES = re.compile(
    r"[:{]$|(?:Error|Exception)$|NullPointerException(?!: \w)|reference not set to an instance"
)
_FILLER = re.compile(
    r"an?|the|to|in|with|is|ret|code|fatal|unknown|internal|fail\w*"
    r"|(?:runtime|assertion)?errors?|exception"
)


def describe(
    log: Log, index: int, confidence: float, original_line: str, classifier: Classifier
) -> Cause:
    text = wording(log, index)
    wrappers = wrappers_of(log, index)
    related_records = [log.record(related) for related in (index, *wrappers)]
    codes = dict.fromkeys(
        captured(found)[:_MAX_NAME_LENGTH]
        for record in related_records
        for found in log.grammar.code.finditer(record)
    )
    operator = next(filter(None, map(log.grammar.operator.search, related_records)), None)
    around = range(max(index - _CONTEXT_RECORDS, 0), min(index + _CONTEXT_RECORDS + 1, len(log)))
    return Cause(
        line=log.lines[index],
        column=column_of(text, original_line),
        text=text,
        context=[
            Quote(line=log.lines[near], text=_decoded(log.record(near))[:_MAX_TEXT_LENGTH])
            for near in around
        ],
        wrappers=[Quote(line=log.lines[outer], text=wording(log, outer)) for outer in wrappers],
        codes=list(codes)[:_MAX_CODES],
        operator=captured(operator)[:_MAX_NAME_LENGTH] if operator else "",
        category=classifier.category(log, index, wrappers),
        confidence=round(confidence, 3),
        repeats=int(np.count_nonzero(log.templates == log.templates[index])),
        signature=signature_of(text),
        is_vague=_is_vague(log, index, text),
        is_symptom=bool(log.cues[index, Cue.SYMPTOM]),
        subjects=subjects_of(text, says_missing=bool(log.cues[index, _SAYS_MISSING].any())),
        frames=_frames(log, index),
    )


def _decoded(data: bytes) -> str:
    return data.decode(errors="ignore")


def wording(log: Log, index: int) -> str:
    """Return a record's message, without the source location that it starts with.

    A short message keeps its error code, and a bare reason follows what it is the reason for.
    Of a long message, return the first part that says what is wrong.
    """
    text = _decoded(log.grammar.suffix.sub(b"", log.messages[index]) or log.record(index)).strip()
    if emphasised := _EMPHASISED.fullmatch(text):
        text = emphasised[emphasised.lastindex or 0]
    if location := _LOCATION.match(text):
        text = text[location.end() :]
    if log.cues[index, Cue.SPECIFIC_CODE] and len(text.split()) <= _MAX_STOCK_WORDS:
        code = log.grammar.code.search(log.prefixes[index])
        text = f"{captured(code)}: {text}" if code else text
    ends_a_chain = log.cues[index, [Cue.CAUSED_BY, Cue.REASON]].all()
    if ends_a_chain and (attempt := _attempt_above(log, index)):
        text = f"{attempt}: {_NUMBERING.sub('', text)}"
    if len(text) <= _MAX_TEXT_LENGTH:
        return text
    for start in range(0, len(text), _WINDOW_STEP_CHARACTERS):
        part = text[start : start + _MAX_TEXT_LENGTH - _WINDOW_STEP_CHARACTERS]
        if not set(log.grammar.cues_in(part.encode())).isdisjoint(SPECIFIC):
            space = text.rfind(" ", max(start - 20, 0), start)
            word_start = space + 1 if space >= 0 else start
            return text[word_start : word_start + _MAX_TEXT_LENGTH]
    return text[:_MAX_TEXT_LENGTH]


def _attempt_above(log: Log, reason: int) -> str:
    """Return what failed for a reason, which a chain of causes puts just above it."""
    for above in reversed(range(max(reason - _CONTEXT_RECORDS, 0), reason)):
        is_a_link = log.cues[above, [Cue.INTRODUCES_CAUSE, Cue.REASON]].any()
        if log.trouble[above] and not is_a_link:
            return _NUMBERING.sub("", wording(log, above))
    return ""


def column_of(text: str, line: str) -> int:
    """Return the column, counted from 1, at which the text starts in its original line.

    Colour codes or escapes may interrupt the text there, so shorter starts of it are tried too.
    """
    places = (line.find(text[:length]) for length in (_MAX_TEXT_LENGTH, 40, 12, 4))
    return next((place + 1 for place in places if place >= 0), 1)


def wrappers_of(log: Log, index: int) -> list[int]:
    """Return the other reports in the cause's episode, nearest first, each wording once."""
    near = slice(max(index - _WRAPPER_REACH_RECORDS, 0), index + _WRAPPER_REACH_RECORDS)
    cues = log.cues[near]
    is_report = (
        log.trouble[near] & (log.episodes[near] == log.episodes[index]) & ~cues[:, Cue.ADVICE]
    )
    is_peer = cues[:, Cue.TEST_FAILURE] | (cues[:, Cue.LOCATED] & log.cues[index, Cue.LOCATED])
    is_heading = cues[:, [Cue.CAUSED_BY, Cue.INTRODUCES_CAUSE, Cue.TERSE]].all(axis=1)
    reports = sorted(
        map(int, np.flatnonzero(is_report & ~is_peer & ~is_heading) + near.start),
        key=lambda other: abs(other - index),
    )
    distinct = {log.templates[index]: index}
    for other in reports:
        distinct.setdefault(log.templates[other], other)
    return list(distinct.values())[1 : _MAX_WRAPPERS + 1]


def _frames(log: Log, index: int) -> list[str]:
    first = max(index - _FRAME_REACH_RECORDS, 0)
    is_frame = log.cues[first : index + _FRAME_REACH_RECORDS, Cue.FRAME]
    nearest = sorted(np.flatnonzero(is_frame) + first, key=lambda frame: abs(frame - index))
    lines = [_decoded(log.messages[frame][:_MAX_TEXT_LENGTH]) for frame in nearest[:_MAX_FRAMES]]
    return [signature_of(line)[:_FRAME_SIGNATURE_LENGTH] for line in lines]


def _is_vague(log: Log, index: int, text: str) -> bool:
    cues = log.cues[index]
    only_announces = (
        cues[[Cue.WRAPPER, Cue.FAILING_EXIT, Cue.SUMMARY, Cue.CRASH]].any()
        and not cues[SPECIFIC].any()
    )
    specific_words = {word for word in stable_words(text) if not _FILLER.fullmatch(word)}
    return (
        bool(only_announces or _HAS_MANY_CAUSES.search(text))
        or len(specific_words) < _MIN_SPECIFIC_WORDS
    )
