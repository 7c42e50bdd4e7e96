"""Describe a candidate line by its place in the whole report, and by its likeness to prose."""

import re
from collections import Counter
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from kb.analysis.cues import ERROR_FORMS, Cue
from kb.analysis.log import Log, Numbers, Scores
from kb.analysis.voice import Voice

_WORD = re.compile(rb"[a-z_]{3,}")
_SMALL_TALK = re.compile(
    rb"\b(?:the|this|that|it|its|but|so|also|however|seems?|would|should|when|which|there|some|any"
    rb"|just|even|we|you|they|issue|problem|works?|working|tried|using|following|here|like)\b"
)
_EXAMINED_BYTES = 300
_MAX_PROSE_RECORDS = 200
_NO_PRIOR = -6.0


def report_features(
    log: Log, indices: Numbers, priors: Scores, voice: Voice
) -> Iterator[tuple[str, NDArray[np.generic]]]:
    yield from _of_the_text(log, len(indices))
    yield "passage", np.searchsorted(log.passage_starts, indices, "right")
    yield "position_in_text", indices / len(log)
    landmarks = {
        "specific": log.specific,
        "error": log.trouble & log.has(*ERROR_FORMS),
        "trouble": log.trouble & ~log.has(Cue.IN_PROSE),
    }
    for name, mask in landmarks.items():
        running = np.cumsum(mask)
        yield f"{name}_before_in_text", (running - mask)[indices]
        yield f"{name}_after_in_text", (running[-1] - running)[indices]

    best_so_far = np.maximum.accumulate(np.concatenate(([_NO_PRIOR], priors)))
    best_to_come = np.maximum.accumulate(np.concatenate(([_NO_PRIOR], priors[::-1])))[::-1]
    yield "prior_above_earlier", priors - best_so_far[:-1]
    yield "prior_above_later", priors - best_to_come[1:]
    yield "prior_below_text", best_so_far[-1] - priors
    yield "prefix_length", np.array([len(log.prefixes[index]) for index in indices])
    yield from _of_the_words(log, indices)
    likeness = np.array([voice.error_likeness(log.messages[index]) for index in indices])
    yield "error_likeness", likeness
    yield "likeness_below_best", likeness.max(initial=0) - likeness


def _of_the_text(log: Log, rows: int) -> Iterator[tuple[str, NDArray[np.generic]]]:
    yield "has_pack", np.full(rows, log.grammar.knows_toolchain)
    yield "text_records", np.full(rows, len(log))
    yield "text_prose", np.full(rows, log.has(Cue.PROSE, Cue.IN_PROSE).mean())
    yield "text_exits", np.full(rows, log.has(Cue.FAILING_EXIT).sum())


def _of_the_words(log: Log, indices: Numbers) -> Iterator[tuple[str, NDArray[np.generic]]]:
    messages = [log.messages[index][:_EXAMINED_BYTES].lower() for index in indices]
    words = [set(_WORD.findall(message)) for message in messages]
    yield "small_talk", np.array([len(_SMALL_TALK.findall(message)) for message in messages])

    # People repeat the line that they take for the cause, and so do a program's callers.
    prose = np.flatnonzero(log.has(Cue.PROSE))[:_MAX_PROSE_RECORDS]
    spoken = set(_WORD.findall(b" ".join(log.messages[index] for index in prose).lower()))
    yield "words_in_prose", np.array([len(own & spoken) / (len(own) + 1) for own in words])
    spread = Counter(word for own in words for word in own)
    yield (
        "word_spread",
        np.array([sum(1 / spread[word] for word in own) / (len(own) + 1) for own in words]),
    )
