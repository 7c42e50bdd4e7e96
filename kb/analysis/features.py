"""Pick a log's candidate lines and describe each by numbers.

No feature names a toolchain or a message. The features' names are keys in ranker.json.
"""

import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from kb.analysis.cues import ERROR_FORMS, NEVER_A_CAUSE, SPECIFIC, Cue
from kb.analysis.log import Log, Mask, Numbers, Scores
from kb.analysis.report_features import report_features
from kb.analysis.voice import Voice

WEIGHTS_FILE = Path(__file__).with_name("weights.toml")
_WEIGHTS_BY_NAME = tomllib.loads(WEIGHTS_FILE.read_text("utf-8"))
_WEIGHTS = np.array([_WEIGHTS_BY_NAME.get(cue.name.lower(), 0.0) for cue in Cue])
_BIAS = -3.0
_MAX_CANDIDATES = 160
_MAX_DISTANCE_RECORDS = 1_000
_UNRANKED_CUES = {*NEVER_A_CAUSE, Cue.SPEECH, Cue.REASON}
_OWN_CUES = {cue.name.lower(): int(cue) for cue in Cue if cue not in _UNRANKED_CUES}
_NEIGHBOUR_CUES = [
    Cue.FRAME,
    Cue.SOURCE,
    Cue.DECORATION,
    Cue.TEST_FAILURE,
    Cue.INTRODUCES,
    Cue.LOCATED,
    Cue.PROGRESS,
    Cue.TRACE_START,
    Cue.PROSE,
    Cue.COMMAND,
    Cue.WRAPPER,
]
_LETTERS = bytes(range(ord("a"), ord("z") + 1)) + b" "


@dataclass(frozen=True)
class Candidates:
    indices: Numbers  # Of records in the log.
    priors: Scores
    templates: Numbers  # Equal for repeats of one line.
    names: list[str]
    features: NDArray[np.float32]  # A row for each candidate, a column for each name.

    def column(self, name: str) -> NDArray[np.float32]:
        return self.features[:, self.names.index(name)]


def candidates_in(log: Log, voice: Voice) -> Candidates:
    """Return the records that may be causes, with their features.

    Each passage is described by itself, so that a second log in a paste does not overshadow the
    first. A few more features place it in the whole report.
    """
    starts = log.passage_starts
    parts = [_candidates_in_passage(log.part(*ends)) for ends in pairwise([*starts, len(log)])]
    indices = np.concatenate(
        [part.indices + start for part, start in zip(parts, starts, strict=True)]
    )
    priors = np.concatenate([part.priors for part in parts])
    in_report = dict(report_features(log, indices, priors, voice))
    return Candidates(
        indices,
        priors,
        log.templates[indices],
        [*parts[0].names, *in_report],
        np.column_stack(
            (np.concatenate([part.features for part in parts]), *in_report.values())
        ).astype(np.float32),
    )


def _candidates_in_passage(log: Log) -> Candidates:
    priors = priors_of(log)
    indices = _shortlist(log, priors)
    columns = {name: values[indices] for name, values in _log_features(log, priors)}
    columns |= _shape_features([log.messages[index] for index in indices])
    table = np.array(list(columns.values()), np.float32).T
    return Candidates(indices, priors[indices], log.templates[indices], list(columns), table)


def priors_of(log: Log) -> Scores:
    """Score each record by the hand-chosen weights of its cues.

    Cues of one kind overlap, so the strongest counts in full and the rest only a little.
    """
    weighted = log.cues * _WEIGHTS
    priors: Scores = _BIAS + weighted.sum(axis=1)
    for kind in (ERROR_FORMS, SPECIFIC):
        priors -= 0.7 * (weighted[:, kind].sum(axis=1) - weighted[:, kind].max(axis=1))
    return np.where(log.has(*NEVER_A_CAUSE), 2 * _BIAS, priors)


def _shortlist(log: Log, priors: Scores) -> Numbers:
    """Return the indices of the most promising records.

    A third of causes hold no word of error, so being near the failing exit or an error counts too.
    """
    _since_exit, until_exit = _distances(log.has(Cue.FAILING_EXIT))
    to_end = np.minimum(until_exit, np.arange(len(log), 0, -1))
    beside_trouble = np.minimum(*_distances(log.trouble)) == 1
    repeats = np.bincount(log.templates)[log.templates]
    is_first = log.templates == np.arange(len(log))
    repeat_penalty = np.where(is_first, 0, np.log(repeats))
    promise = priors + 3 * np.exp(-to_end / 15) + beside_trouble - repeat_penalty
    is_quiet = log.has(Cue.QUIET_LEVEL) & ~log.has(*ERROR_FORMS, Cue.FAILURE)
    eligible = np.flatnonzero(~log.has(*NEVER_A_CAUSE) & ~is_quiet)
    return np.sort(eligible[np.argsort(-promise[eligible], kind="stable")[:_MAX_CANDIDATES]])


def _log_features(log: Log, priors: Scores) -> Iterator[tuple[str, NDArray[np.generic]]]:
    positions = np.arange(len(log))
    yield from ((name, log.cues[:, cue]) for name, cue in _OWN_CUES.items())
    yield "telling", log.specific
    yield "prior", priors
    yield "prior_below_best", priors.max() - priors
    yield "position", positions / len(log)
    yield "lines_to_end", len(log) - positions
    yield "repeats", np.bincount(log.templates)[log.templates]
    yield "is_repeat", log.templates != positions

    exits = log.has(Cue.FAILING_EXIT)
    landmarks = {
        "exit": exits,
        "command": log.has(Cue.COMMAND),
        "summary": log.has(Cue.SUMMARY),
        "success": log.has(Cue.SUCCESS, Cue.PROGRESS),
        "test_failure": log.has(Cue.TEST_FAILURE),
        "trouble": log.trouble,
        "telling": log.specific,
        "frame": log.has(Cue.FRAME),
    }
    for name, mask in landmarks.items():
        yield from zip((f"since_{name}", f"until_{name}"), _distances(mask), strict=True)
    for name in ("exit", "telling", "test_failure"):
        running = np.cumsum(landmarks[name])
        yield f"{name}_before", running - landmarks[name]
        yield f"{name}_after", running[-1] - running

    # What lies between a line and the next failing exit tells whether that exit is its doing.
    next_exit = np.minimum(positions + _distances(exits, cap=len(log))[1], len(log) - 1)
    for name in ("command", "success", "telling", "trouble"):
        running = np.cumsum(landmarks[name])
        yield f"{name}_before_exit", running[next_exit] - running

    for reach in (3, 15):
        yield f"trouble_within_{reach}", _window(log.trouble, reach, reach).sum(axis=1)
        yield f"best_prior_before_{reach}", _window(priors, reach, 0, 2 * _BIAS)[:, :-1].max(axis=1)
        yield f"best_prior_after_{reach}", _window(priors, 0, reach, 2 * _BIAS)[:, 1:].max(axis=1)
    no_cues = np.zeros_like(log.cues[:1])
    padded_cues = np.concatenate((no_cues, log.cues, no_cues))
    for name, step in (("previous", 0), ("next", 2)):
        yield f"{name}_prior", _window(priors, 1, 1, 2 * _BIAS)[:, step]
        for cue in _NEIGHBOUR_CUES:
            yield f"{name}_{cue.name.lower()}", padded_cues[step : step + len(log), cue]

    episodes = log.episodes
    best = np.full(episodes[-1] + 1, 2 * _BIAS)
    np.maximum.at(best, episodes, priors)
    yield "prior_below_episode", best[episodes] - priors
    yield "episode_trouble", np.bincount(episodes, log.trouble)[episodes]
    running = np.cumsum(log.trouble) - log.trouble
    yield "trouble_before_in_episode", running - running[np.searchsorted(episodes, episodes)]


def _shape_features(messages: list[bytes]) -> dict[str, NDArray[np.generic]]:
    return {
        "length": np.array([len(message.strip()) for message in messages]),
        "indent": np.array([len(message) - len(message.lstrip()) for message in messages]),
        "words": np.array([len(message.split()) for message in messages]),
        "symbols": np.array(
            [len(message.lower().translate(None, _LETTERS)) / len(message) for message in messages]
        ),
    }


def _distances(mask: Mask, cap: int = _MAX_DISTANCE_RECORDS) -> tuple[Numbers, Numbers]:
    """Return, for each record, the distance from the last marked record and to the next one."""
    marked = mask.nonzero()[0]
    positions = np.arange(len(mask))
    ends = np.concatenate(((-cap,), marked, (len(mask) + cap,)))
    since = positions - ends[marked.searchsorted(positions)]
    until = ends[marked.searchsorted(positions, "right") + 1] - positions
    return np.minimum(since, cap), np.minimum(until, cap)


def _window(values: NDArray[np.generic], before: int, after: int, fill: float = 0) -> Scores:
    padded = np.concatenate((np.full(before, fill), values, np.full(after, fill)))
    # The same as sliding_window_view, whose checks cost more than a short log's sums.
    return np.ndarray(
        (len(values), before + after + 1), padded.dtype, padded, strides=padded.strides * 2
    )
