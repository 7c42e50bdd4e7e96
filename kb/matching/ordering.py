"""The order of matches. Lookups, stored links and `dejalog evaluate` all take it from here."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import NamedTuple

from kb.analysis.results import CONFIDENT
from kb.matching.profile import Report
from kb.matching.ranking import Candidate, shipped_weights
from kb.matching.sameness import Weights
from kb.matching.verdicts import Judgement, ReasonKind, Verdict, judge

_CROWD_SIZE = 10
_LEADERS_OF_A_CROWD = 3
_FIX_BONUS = 0.4  # For each step of FixStrength. It settles near ties, and is chosen, not fitted.
_OTHER_SPACE_PENALTY = 2  # Chosen too: another space leads only with a clearly closer case.
_SIMILARITY_SPREAD = 10


class FixStrength(IntEnum):
    NONE = 0
    LIKELY = 1
    CONFIRMED = 2


class Decision(IntEnum):
    """What a thread's asker or a maintainer said of one of its links."""

    DIFFERENT = -2
    TRIED = -1
    NONE = 0
    LINKED = 1
    SOLVED = 2


class Target(NamedTuple):
    """The thread that is offered for a candidate: itself, or its master if it is a duplicate."""

    id: int
    fix: FixStrength = FixStrength.NONE
    votes: int = 0  # Earlier askers with this failure whom it helped, less those it did not fit.
    is_elsewhere: bool = False  # In another space than the thread that is being linked.


class SortKey(NamedTuple):
    """Greater is better, and each field outranks those after it."""

    has_helped: bool
    # These three are set only for the surely same cause, so no look-alike can bury an old case.
    is_same_cause: bool
    is_asked_about: bool
    has_fix: bool
    similarity: float

    @property
    def score(self) -> float:
        """The key as one number from 0 to 1, for storing and for the API."""
        *rules, similarity = self
        number = (1 + similarity / (abs(similarity) + _SIMILARITY_SPREAD)) / 2
        for holds in reversed(rules):
            number = (number + 1) / 2 if holds else number / 2
        return round(number, 7)


@dataclass(frozen=True)
class Result:
    """A match as it is stored. It holds ids, and none of the other thread's words."""

    target_id: int
    score: float
    verdict: Verdict
    reasons: Sequence[ReasonKind]
    probability: float = 0  # That the cause is the same.
    via_id: int | None = None  # The duplicate through which the target was found.
    signature: str = ""  # Of the report's cause that the verdict rests on, if any.
    target_signature: str = ""  # Of the cause there that it was compared with.


@dataclass
class _Entry:
    candidate: Candidate
    target: Target
    judgement: Judgement
    fix: FixStrength  # NONE too where the target's fix is for another failure.
    similarity: float
    leads: bool

    @property
    def key(self) -> SortKey:
        return SortKey(
            has_helped=self.target.votes > 0,
            is_same_cause=self.leads,
            is_asked_about=self.leads and ReasonKind.ALSO_SEEN not in self.judgement.reasons,
            has_fix=self.leads and self.fix > FixStrength.NONE,
            similarity=self.similarity,
        )


def in_order(
    report: Report,
    candidates: Iterable[Candidate],
    targets: Mapping[int, Target],
    weights: Weights | None = None,
) -> list[Result]:
    """Return one result for each target, best first. A candidate with no target is left out."""
    weights = weights or shipped_weights()
    offered = [candidate for candidate in candidates if candidate.id in targets]
    entries = [_entry(report, one, targets[one.id], weights) for one in offered]
    _thin_crowds(entries)
    best: dict[int, _Entry] = {}
    for entry in _sorted(entries):
        best.setdefault(entry.target.id, entry)
    return [_result(entry) for entry in _with_fixes_first(list(best.values()))]


def score_after(decision: Decision, score: float) -> float:
    """Return a stored link's score after a person's decision, which outranks the whole key."""
    return decision + score


def _entry(report: Report, candidate: Candidate, target: Target, weights: Weights) -> _Entry:
    judgement = judge(report, candidate, target.votes)
    fix = FixStrength.NONE if ReasonKind.ALSO_SEEN in judgement.reasons else target.fix
    # Two lines that are only guessed to be causes may agree by chance.
    is_sure = candidate.agreement is not None and candidate.agreement.confidence > CONFIDENT
    preference = _FIX_BONUS * fix - _OTHER_SPACE_PENALTY * target.is_elsewhere
    return _Entry(
        candidate=candidate,
        target=target,
        judgement=judgement,
        fix=fix,
        similarity=candidate.score(weights) + preference,
        leads=target.votes > 0 or (judgement.verdict == Verdict.SAME and is_sure),
    )


def _sorted(entries: Iterable[_Entry]) -> list[_Entry]:
    return sorted(entries, key=lambda entry: (entry.key.score, entry.target.id), reverse=True)


def _thin_crowds(entries: list[_Entry]) -> None:
    """Let only the best few lead where many share a line, which may be a symptom of many faults."""
    by_cause = defaultdict(list)
    for entry in _sorted(entry for entry in entries if entry.leads):
        if entry.candidate.agreement:
            by_cause[entry.candidate.agreement.mine.signature].append(entry)
    for crowd in by_cause.values():
        if len(crowd) > _CROWD_SIZE:
            for entry in crowd[_LEADERS_OF_A_CROWD:]:
                entry.leads = entry.target.votes > 0


def _with_fixes_first(entries: list[_Entry]) -> list[_Entry]:
    """Have the same-cause entries that do not lead trade places and scores, to put fixes first."""
    places = [
        place
        for place, entry in enumerate(entries)
        if entry.judgement.verdict == Verdict.SAME and not entry.leads
    ]
    fixes_first = sorted(places, key=lambda place: entries[place].fix == FixStrength.NONE)
    reordered = entries.copy()
    for new, old in zip(places, fixes_first, strict=True):
        reordered[new] = replace(entries[old], similarity=entries[new].similarity)
    return reordered


def _result(entry: _Entry) -> Result:
    verdict, reasons, probability = entry.judgement
    result = Result(entry.target.id, entry.key.score, verdict, reasons, probability)
    if entry.candidate.id != entry.target.id:
        reasons = [*reasons, ReasonKind.DUPLICATE]
        result = replace(result, reasons=reasons, via_id=entry.candidate.id)
    if pair := entry.candidate.compared_lines:
        result = replace(
            result, signature=pair.mine.signature, target_signature=pair.theirs.signature
        )
    return result
