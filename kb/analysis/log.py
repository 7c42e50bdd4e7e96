"""Parse a text into records, each with its logger's prefix, its message and its cues."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from kb.analysis.cues import ERROR_FORMS, NEVER_A_CAUSE, SPECIFIC, Cue
from kb.analysis.grammar import Grammar
from kb.analysis.parts import parts_of
from kb.analysis.records import RecordReader

Mask = NDArray[np.bool_]
Numbers = NDArray[np.int64]
Scores = NDArray[np.float64]

_MAX_RECORDS = 30_000
_QUIET_LINES_BETWEEN_EPISODES = 3
_MAX_PASSAGES = 12
_MIN_LISTING_FIELDS = 4
_CRASH_REACH_RECORDS = 20
_DIGITS = b"0123456789"


@dataclass
class Log:
    grammar: Grammar
    lines: list[int]  # Each record's line in the text as sent.
    prefixes: list[bytes]
    messages: list[bytes]
    cues: Mask  # A row for each record, a column for each cue.

    def __len__(self) -> int:
        return len(self.lines)

    def has(self, *cues: Cue) -> Mask:
        return self.cues[:, cues[0]].copy() if len(cues) == 1 else self.cues @ _cue_selector(cues)

    def record(self, index: int) -> bytes:
        return self.prefixes[index] + self.messages[index]

    def part(self, start: int, end: int) -> "Log":
        rows = slice(start, end)
        return Log(
            self.grammar,
            self.lines[rows],
            self.prefixes[rows],
            self.messages[rows],
            self.cues[rows],
        )

    @cached_property
    def passage_starts(self) -> list[int]:
        """The first record of each pasted log. Prose with errors on both sides separates two."""
        troubled = np.flatnonzero(self.trouble & self.has(*ERROR_FORMS))
        prose = np.flatnonzero(self.has(Cue.PROSE))
        troubles_before, first_prose = np.unique(
            np.searchsorted(troubled, prose), return_index=True
        )
        breaks = prose[first_prose[(troubles_before > 0) & (troubles_before < len(troubled))]]
        return [0, *map(int, breaks[: _MAX_PASSAGES - 1])]

    @cached_property
    def trouble(self) -> Mask:
        """Records that speak of something going wrong."""
        sounds_fine = self.has(Cue.QUIET_LEVEL, Cue.SUCCESS, Cue.PROGRESS)
        by_words = self.has(Cue.FAILURE, *SPECIFIC) & ~sounds_fine
        by_form = self.has(*ERROR_FORMS, Cue.WRAPPER, Cue.FAILING_EXIT)
        return (by_words | by_form) & ~self.has(*NEVER_A_CAUSE)

    @cached_property
    def specific(self) -> Mask:
        """Records that say what went wrong, and not only that something did."""
        says_what = self.has(
            *SPECIFIC, Cue.SPECIFIC_CODE, Cue.EXCEPTION, Cue.DIAGNOSTIC, Cue.ASSERTION
        )
        passes_on = self.has(Cue.WRAPPER, Cue.ADVICE, Cue.SUMMARY, Cue.FAILING_EXIT)
        return self.trouble & says_what & self.has(*ERROR_FORMS) & ~passes_on

    @cached_property
    def episodes(self) -> Numbers:
        """Each record's episode: the number of the run of records that report one failure.

        Quiet output, a command, prose or the end of a file ends a run.
        """
        goes_on = self.trouble | self.has(
            Cue.FRAME, Cue.SOURCE, Cue.TRACE_START, Cue.CHAINED, Cue.ADVICE
        )
        quiet = np.cumsum(~goes_on & ~self.has(Cue.DECORATION, Cue.ELISION, Cue.HARMLESS))
        quiet_run: Numbers = quiet - np.maximum.accumulate(np.where(goes_on, quiet, 0))
        starts_a_file = np.array([message.endswith(b" <==") for message in self.messages], bool)
        interrupts = self.has(Cue.PROSE, Cue.COMMAND) | starts_a_file
        return np.cumsum((quiet_run >= _QUIET_LINES_BETWEEN_EPISODES) | interrupts)

    @cached_property
    def templates(self) -> Numbers:
        """For each record, the first one that differs from it in digits alone."""
        first: dict[bytes, int] = {}
        keys = (message.strip().translate(None, _DIGITS) for message in self.messages)
        return np.array(
            [first.setdefault(key, index) for index, key in enumerate(keys)], dtype=np.int64
        )


def latest(mask: Mask) -> Numbers:
    """Return, for each record, the index of the nearest earlier one in the mask, or -1."""
    marks = np.maximum.accumulate(np.where(mask, np.arange(len(mask)), -1))
    return np.concatenate(([-1], marks))[:-1]


def parse(text: str, lines: list[tuple[int, str]], grammar: Grammar) -> Log:
    """`lines` are the repaired lines of the text that are to be read, each with its number."""
    numbered = list(RecordReader(lines, grammar, parts_of(text, lines)).read())
    if len(numbered) > _MAX_RECORDS:
        del numbered[_MAX_RECORDS // 2 : -_MAX_RECORDS // 2]
    records = [record for _number, record in numbered]
    width = len(Cue)
    log = Log(
        grammar,
        lines=[number for number, _record in numbered],
        prefixes=[record.prefix for record in records],
        messages=[record.message for record in records],
        cues=np.zeros((len(records), width), bool),
    )
    cells = [row * width + cue for row, record in enumerate(records) for cue in record.cues]
    log.cues.flat[cells] = True
    _resolve_conflicting_cues(log)
    _mark_listings(log)
    _read_traces(log)
    _unwrap_lone_crash(log)
    _wrap_consequences(log)
    _mark_echoes(log)
    return log


def _resolve_conflicting_cues(log: Log) -> None:
    # A gathering logger may stamp its own level on another's lines; the worse one is the truth.
    log.cues[:, Cue.WARNING_LEVEL] &= ~log.has(Cue.ERROR_LEVEL)
    log.cues[:, Cue.QUIET_LEVEL] &= ~log.has(Cue.ERROR_LEVEL, Cue.WARNING_LEVEL)
    log.cues[:, Cue.SUCCESS] &= ~log.has(Cue.ERROR_LEVEL, Cue.COMPLAINT)
    log.cues[:, Cue.TERSE] &= ~log.has(Cue.CRASH)
    # A wrapper code often fits the pattern of the specific ones too.
    log.cues[:, Cue.SPECIFIC_CODE] &= ~log.has(Cue.WRAPPER_CODE)


def _mark_listings(log: Log) -> None:
    """Mark the fields of an environment dump: runs of "Name: value" that no logger wrote."""
    is_field = log.has(Cue.FIELD) & ~log.has(Cue.ERROR_LEVEL, Cue.EXCEPTION, Cue.DIAGNOSTIC)
    runs = np.cumsum(~is_field)
    log.cues[:, Cue.LISTING] |= is_field & (
        np.bincount(runs, is_field)[runs] >= _MIN_LISTING_FIELDS
    )


def _read_traces(log: Log) -> None:
    """Set the cues that follow from a record's place in a stack trace."""
    cues = log.cues
    # "Caused by:" may have the cause on a line of its own.
    cues[1:, Cue.CAUSED_BY] |= cues[:-1, Cue.CAUSED_BY] & cues[:-1, Cue.INTRODUCES_CAUSE]
    raised = log.has(Cue.EXCEPTION, Cue.CAUSED_BY) & ~log.has(Cue.IGNORED)
    may_be_source = ~log.has(Cue.EXCEPTION, Cue.FRAME) & _is_bare(log)
    cues[1:, Cue.SOURCE] |= cues[:-1, Cue.SOURCE_FOLLOWS] & may_be_source[1:]
    cues[1:, Cue.REPORT] |= cues[:-1, Cue.INTRODUCES_CAUSE]
    # A logger's line above a trace only announces the exception below it, unless that is bare.
    announces = log.has(Cue.ERROR_LEVEL) & ~log.has(Cue.EXCEPTION, *SPECIFIC)
    says_more = log.has(Cue.TRACE_START) | (log.has(Cue.EXCEPTION) & ~log.has(Cue.TERSE))
    starts_a_trace = says_more[1:-1] & cues[2:, Cue.FRAME]
    cues[:-2, Cue.WRAPPER] |= announces[:-2] & starts_a_trace
    previous = latest(raised)
    cues[:, Cue.HARMLESS] |= raised & (latest(log.has(Cue.IGNORED)) > previous)
    # Python prints the first exception first; Java prints it last, as "Caused by".
    cues[:, Cue.SECONDARY] = raised & (previous >= 0) & (latest(log.has(Cue.CHAINED)) > previous)
    cues[previous[log.has(Cue.CAUSED_BY) & (previous >= 0)], Cue.SECONDARY] = True
    cues[:-1, Cue.SECONDARY] |= cues[1:, Cue.CAUSED_BY]


def _is_bare(log: Log) -> Mask:
    """Mark the records whose prefix is no longer than the previous one's.

    A longer prefix shows that a logger's own record interrupts a trace.
    """
    lengths = np.array([len(prefix.strip()) for prefix in log.prefixes])
    return lengths <= np.roll(lengths, 1)


def _unwrap_lone_crash(log: Log) -> None:
    """Take "Segmentation fault" for a cause where no error comes just before it."""
    errors = log.has(*ERROR_FORMS) & ~log.has(*NEVER_A_CAUSE)
    since_error = np.arange(len(log)) - latest(errors)
    is_alone = (latest(errors) < 0) | (since_error > _CRASH_REACH_RECORDS)
    has_detail_below = np.roll(errors, -1) & (np.arange(len(log)) < len(log) - 1)
    log.cues[:, Cue.WRAPPER] &= ~(log.has(Cue.CRASH) & is_alone & ~has_detail_below)


def _wrap_consequences(log: Log) -> None:
    """Take a null pointer or a broken pipe for a wrapper where another error has led to it."""
    errors = log.trouble & log.has(*ERROR_FORMS) & ~log.has(Cue.CONSEQUENCE, Cue.WRAPPER)
    source = latest(errors)
    follows_an_error = (source >= 0) & (log.episodes[source] == log.episodes)
    log.cues[:, Cue.WRAPPER] |= log.has(Cue.CONSEQUENCE) & follows_an_error


def _mark_echoes(log: Log) -> None:
    """Mark the records that follow a specific report in its episode, and so repeat it vaguely."""
    is_in_error_stack = log.has(Cue.REPORT) & np.roll(log.has(Cue.TRACE_START, Cue.REPORT), -1)
    reports = log.specific | (is_in_error_stack & log.trouble & ~log.has(Cue.WRAPPER))
    source = latest(reports & ~log.has(Cue.SECONDARY, Cue.WARNING_LEVEL))
    log.cues[:, Cue.ECHO] = (source >= 0) & (log.episodes[source] == log.episodes)


@cache
def _cue_selector(cues: tuple[Cue, ...]) -> Mask:
    return np.isin(np.arange(len(Cue)), cues)
