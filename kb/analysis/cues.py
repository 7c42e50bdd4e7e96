"""What can be noticed about a line. Packs give the patterns; the ranker gives them weight."""

from enum import IntEnum, auto


class Cue(IntEnum):
    # From the logger's prefix.
    ERROR_LEVEL = 0
    WARNING_LEVEL = auto()
    QUIET_LEVEL = auto()
    # From the whole line.
    SPECIFIC_CODE = auto()
    WRAPPER_CODE = auto()
    # From the message: its form.
    EXCEPTION = auto()
    CAUSED_BY = auto()
    DIAGNOSTIC = auto()
    LOCATED = auto()
    TEST_FAILURE = auto()
    ASSERTION = auto()
    CRASH = auto()
    REPORT = auto()
    # Its words.
    FAILURE = auto()
    ABSENT = auto()
    REFUSED = auto()
    INVALID = auto()
    EXPECTED = auto()
    EXHAUSTED = auto()
    NAMES = auto()
    COMPLAINT = auto()
    UNAVAILABLE = auto()
    WARNING = auto()
    # Its part in the log.
    WRAPPER = auto()
    HARMLESS = auto()
    ADVICE = auto()
    FRAME = auto()
    SOURCE_FOLLOWS = auto()
    SOURCE = auto()
    TRACE_START = auto()
    CHAINED = auto()
    IGNORED = auto()
    INTRODUCES = auto()
    INTRODUCES_CAUSE = auto()
    COMMAND = auto()
    FAILING_EXIT = auto()
    SUMMARY = auto()
    SUCCESS = auto()
    PROGRESS = auto()
    DIFF = auto()
    DECORATION = auto()
    ELISION = auto()
    SYMPTOM = auto()
    CONSEQUENCE = auto()
    REASON = auto()
    # Its part in a report.
    SPEECH = auto()
    TEMPLATE = auto()
    MARKUP = auto()
    FIELD = auto()
    LISTING = auto()
    # Worked out from other lines.
    PROSE = auto()  # A person wrote it.
    IN_PROSE = auto()  # It stands among a person's lines, but a program may have written it.
    SENTENCE = auto()
    QUOTED = auto()
    FENCED = auto()
    SECONDARY = auto()
    ECHO = auto()
    TERSE = auto()


MESSAGE_CUES = {cue.name.lower(): cue for cue in Cue if Cue.EXCEPTION <= cue < Cue.PROSE}
LEVEL_CUES = {"error": Cue.ERROR_LEVEL, "warning": Cue.WARNING_LEVEL, "quiet": Cue.QUIET_LEVEL}

SPECIFIC = [Cue.ABSENT, Cue.REFUSED, Cue.INVALID, Cue.EXPECTED, Cue.EXHAUSTED]
ERROR_FORMS = [
    Cue.ERROR_LEVEL,
    Cue.SPECIFIC_CODE,
    Cue.EXCEPTION,
    Cue.CAUSED_BY,
    Cue.DIAGNOSTIC,
    Cue.TEST_FAILURE,
    Cue.ASSERTION,
    Cue.CRASH,
    Cue.REPORT,
]
NEVER_A_CAUSE = [
    Cue.FRAME,
    Cue.SOURCE,
    Cue.TRACE_START,
    Cue.CHAINED,
    Cue.IGNORED,
    Cue.COMMAND,
    Cue.DECORATION,
    Cue.ELISION,
    Cue.HARMLESS,
    Cue.PROSE,
    Cue.LISTING,
]
