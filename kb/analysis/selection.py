"""Choose the distinct failures among scored lines.

Repeats are folded, and a caller's report goes with the line that it passes on.
"""

import re
from bisect import bisect
from dataclasses import dataclass

import numpy as np

from issues.text.shapes import Shape, shape_of
from kb.analysis.cues import ERROR_FORMS, SPECIFIC, Cue
from kb.analysis.describe import wording
from kb.analysis.features import Candidates
from kb.analysis.log import Log, Scores
from kb.analysis.results import CONFIDENT
from kb.analysis.signature import is_repeat, stable_words

_MAX_CAUSES = 10
_MAX_EXAMINED_CANDIDATES = 40
_MIN_CONFIDENCE = 0.08
_MIN_CONFIDENCE_IN_PROSE = 0.15
_DOUBTFUL = 0.4
_SURE = 0.7
_MAX_BARE_RECORDS = 3
_ECHO_REACH_RECORDS = 40
_HEADING_REACH_RECORDS = 20
_DETAIL_REACH_RECORDS = 3
_REFERS_BACK = re.compile(rb"\. (?:It|They|But|Then|And|So)\b")
_ENDS_A_TEST = [Cue.TEST_FAILURE, Cue.SUCCESS, Cue.SUMMARY, Cue.COMMAND]
_STATES_AN_ERROR = [Cue.EXCEPTION, Cue.DIAGNOSTIC]
_SAYS_MORE = [*ERROR_FORMS, *SPECIFIC, Cue.UNAVAILABLE, Cue.WRAPPER_CODE, Cue.LOCATED, Cue.QUOTED]
_PASSES_ON = [Cue.WRAPPER, Cue.FAILING_EXIT, Cue.SUMMARY, Cue.ADVICE, Cue.SECONDARY]


@dataclass(frozen=True)
class Pick:
    index: int
    confidence: float
    words: frozenset[str]


def select(log: Log, candidates: Candidates, confidences: Scores) -> list[Pick]:
    indices = candidates.indices
    confidences = _discounted(log, candidates, confidences)
    picks: list[Pick] = []
    for position in np.argsort(-confidences, kind="stable")[:_MAX_EXAMINED_CANDIDATES]:
        index = _detail_under(log, int(indices[position]))
        confidence = float(confidences[position])
        is_too_weak = not confidence or (picks and confidence < _MIN_CONFIDENCE)
        if is_too_weak or len(picks) == _MAX_CAUSES:
            break
        if confidence < _least_confidence(log, index):
            continue
        words = frozenset(stable_words(wording(log, index)))
        if not words or (picks and not _is_another_failure(log, index, words, picks)):
            continue
        if picks and not log.specific[index]:
            confidence = min(confidence, _DOUBTFUL)
        picks.append(Pick(index, confidence, words))
    return _in_pasted_order(log, picks)


def spoken_lines(log: Log) -> set[int]:
    """Return the lines of prose that have no mark of a program's error, whatever their words."""
    marks = log.has(*ERROR_FORMS, Cue.QUOTED)
    in_prose = {log.lines[index] for index in np.flatnonzero(log.has(Cue.IN_PROSE))}
    return in_prose - {log.lines[index] for index in np.flatnonzero(marks)}


def _least_confidence(log: Log, index: int) -> float:
    """Return how likely a line must be to be named at all. No cause beats a wild guess."""
    if log.cues[index, ERROR_FORMS].any() or log.cues[:, Cue.FAILING_EXIT].any():
        return 0
    return _MIN_CONFIDENCE_IN_PROSE if log.cues[index, Cue.IN_PROSE] else _MIN_CONFIDENCE


def _discounted(log: Log, candidates: Candidates, confidences: Scores) -> Scores:
    """Lower the confidence in a line if the text shows no failure, or has a more specific line."""
    indices = candidates.indices
    doubtful = confidences * _DOUBTFUL
    # "The export failed" is what a person says, unless it goes on to say why.
    only_says_so = log.has(Cue.IN_PROSE) & log.has(Cue.FAILURE) & ~log.has(*_SAYS_MORE)
    confidences = np.where(only_says_so[indices], doubtful, confidences)
    if not _shows_a_failure(log):
        reads_as_an_error = (candidates.column("error_likeness") > 0) & (not _is_a_description(log))
        is_worth_a_guess = [_is_worth_a_guess(log, index) for index in indices]
        # An error that was pasted by itself has nothing around it to show a failure.
        is_bare = len(log) <= _MAX_BARE_RECORDS and not log.has(Cue.QUIET_LEVEL).any()
        guesses = np.where(reads_as_an_error | is_worth_a_guess, doubtful, 0)
        is_small_talk = (log.has(Cue.IN_PROSE) & ~log.trouble)[indices]
        is_quoted = (log.has(Cue.QUOTED) & log.has(*SPECIFIC))[indices]
        stands_alone = reads_as_an_error & is_bare & ~is_small_talk
        return np.where(stands_alone | is_quoted, confidences, guesses)
    has_a_better = (
        log.has(Cue.WARNING_LEVEL, Cue.FAILING_EXIT, Cue.WRAPPER)
        & ~log.specific
        & _says_what_went_wrong(log)
    )
    has_a_better |= log.has(Cue.FAILING_EXIT) & ~log.has(*SPECIFIC, Cue.CRASH, Cue.EXCEPTION)
    root_causes = log.has(Cue.CAUSED_BY) & ~log.has(Cue.SECONDARY) & log.specific
    has_a_better |= log.has(Cue.SECONDARY) & np.isin(log.episodes, log.episodes[root_causes])
    errors = log.has(Cue.ERROR_LEVEL) & log.has(*SPECIFIC) & ~log.has(*_PASSES_ON)
    has_a_better |= log.has(Cue.WARNING_LEVEL) & np.isin(log.episodes, log.episodes[errors])
    return np.where(has_a_better[indices], doubtful, confidences)


def _says_what_went_wrong(log: Log) -> bool:
    """Whether any record does, with or without the form of an error."""
    if log.specific.any():
        return True
    in_words = log.trouble & log.has(*SPECIFIC) & log.has(Cue.COMPLAINT)
    return bool((in_words & ~log.has(*_PASSES_ON, Cue.IN_PROSE, Cue.WARNING_LEVEL)).any())


def _detail_under(log: Log, index: int) -> int:
    """Return the record that says what went wrong under a heading, or else `index` itself."""
    while log.cues[index, Cue.INTRODUCES_CAUSE] and log.trouble[index + 1 : index + 2].any():
        index += 1
    cues = log.cues[index]
    if cues[_STATES_AN_ERROR].any() and cues[Cue.INTRODUCES]:
        details = np.flatnonzero(log.specific[index + 1 : index + 1 + _DETAIL_REACH_RECORDS])
        return index + 1 + int(details[0]) if len(details) else index
    if cues[Cue.TEST_FAILURE]:
        return _detail_of_test(log, index)
    return index + 1 if _is_explained_below(log, index) else index


def _detail_of_test(log: Log, index: int) -> int:
    if log.specific[index]:
        # The words of trouble may be no more than the test's name.
        is_stated_here = log.cues[index, _STATES_AN_ERROR].any()
        is_stated_below = log.cues[index + 1 : index + 2, _STATES_AN_ERROR].any()
        return index + 1 if is_stated_below and not is_stated_here else index
    for below in range(index + 1, min(index + _HEADING_REACH_RECORDS, len(log))):
        if log.cues[below, _ENDS_A_TEST].any():
            break
        if log.specific[below] or (log.trouble[below] and log.cues[below, Cue.ERROR_LEVEL]):
            return below
    return index


def _is_explained_below(log: Log, index: int) -> bool:
    """Whether a logger's record says only that something failed, and its second line says what."""
    below = index + 1
    is_vague = log.cues[index, [Cue.ERROR_LEVEL, Cue.FAILURE]].all() and not log.specific[index]
    if not is_vague or below == len(log) or log.prefixes[below] or not log.trouble[below]:
        return False
    return bool(log.cues[below, SPECIFIC].any() and not log.cues[below, _PASSES_ON].any())


def _shows_a_failure(log: Log) -> bool:
    """Whether a program reports one, as opposed to a person describing one."""
    return any(
        log.prefixes[index]
        or log.cues[index, Cue.EXCEPTION]
        or shape_of(log.messages[index].decode(errors="ignore")) is not Shape.SENTENCE
        for index in np.flatnonzero(log.trouble & log.has(*ERROR_FORMS, Cue.FAILING_EXIT))
    )


def _is_a_description(log: Log) -> bool:
    """Whether a text is nothing but sentences, of which a later one refers back to an earlier."""
    return bool(log.has(Cue.SENTENCE).all() and _REFERS_BACK.search(b" ".join(log.messages)))


def _is_worth_a_guess(log: Log, index: int) -> bool:
    """Whether a line may be the cause in a text that shows no clear failure.

    A bare message may be all that was pasted, but people's sentences are full of "not" too.
    """
    if not log.trouble[index]:
        return False
    if log.prefixes[index] or log.grammar.knows_toolchain or len(log) == 1:
        return True
    shape = shape_of(log.messages[index].decode(errors="ignore"))
    return shape is Shape.LOG or (shape is Shape.UNSURE and bool(log.cues[index, Cue.FAILURE]))


def _is_another_failure(log: Log, index: int, words: frozenset[str], picks: list[Pick]) -> bool:
    cues = log.cues[index]
    # Beside a sure cause, a mere word of trouble is noise; beside a guess, it is another guess.
    sounds_bad = cues[ERROR_FORMS].any() if picks[0].confidence > _SURE else log.trouble[index]
    if not (sounds_bad or cues[Cue.LOCATED]) or cues[_PASSES_ON].any():
        return False
    return not any(
        is_repeat(words, pick.words) or _is_same_failure(log, index, pick.index) for pick in picks
    )


def _is_same_failure(log: Log, one: int, other: int) -> bool:
    """Whether two records report one failure.

    Each failed test and each compiler message stands alone. The rest of an episode is one failure.
    """
    first, last = sorted((one, other))
    stand_apart = (
        log.cues[first + 1 : last + 1, Cue.TEST_FAILURE].any()
        or log.cues[[one, other], Cue.LOCATED].all()
    )
    is_near = last - first <= _ECHO_REACH_RECORDS or not log.specific[one]
    return bool(log.episodes[one] == log.episodes[other] and is_near and not stand_apart)


def _in_pasted_order(log: Log, picks: list[Pick]) -> list[Pick]:
    """Put the clear failures first, in the order of the logs that they were pasted in.

    The first log is the one asked about. Later ones usually come from attempts to fix it.
    """

    def order(pick: Pick) -> tuple[bool, int, float]:
        is_clear = pick.confidence > CONFIDENT and log.specific[pick.index]
        return (
            not is_clear,
            bisect(log.passage_starts, pick.index) if is_clear else 0,
            -pick.confidence,
        )

    return sorted(picks, key=order) if len(log.passage_starts) > 1 else picks
