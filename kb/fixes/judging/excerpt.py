"""The part of a post that says what to do."""

import re

from issues.text.remembering import remembering
from kb.fixes.judging.addendum import addendum_of
from kb.fixes.judging.cues import ROUTINE, Cue
from kb.fixes.judging.passages import Passage, passages_of

MAX_EXCERPT_LENGTH = 600

_WORTH = {
    Cue.SOLUTION: 4,
    Cue.OWN_SOLUTION: 4,
    Cue.RELEASED: 4,
    Cue.INSTRUCTION: 3,
    Cue.TRIAL: 3,
    Cue.UNSUPPORTED: 2,
    Cue.HINDSIGHT: 2,
    Cue.EXPLANATION: 1.5,
    Cue.POINTER: 1.5,
    Cue.SUCCESS: 1,
}
_WORTH_OF_COMMAND = 3
_WORTH_OF_ANY_TEXT = 0.2
_MAX_COURTESY_LENGTH = 100
_MIN_CUT_LENGTH = 120
_ONLY_MARKUP = re.compile(r"</?details>|(?:<details>)?\s*<summary>.*|[-*_=]{3,}")


@remembering(max_characters=3_000_000)
def excerpt_of(text: str, *, is_question: bool = False) -> str:
    """Return the most useful run of sentences and code that fits the limit, unchanged."""
    addendum = addendum_of(text) if is_question else None
    passages = addendum.passages if addendum else passages_of(text)
    if not passages:
        return text.strip()[:MAX_EXCERPT_LENGTH]
    worths = [
        _worth(passage, passages[index - 1] if index else None)
        for index, passage in enumerate(passages)
    ]
    runs = [range(first, _end_of_run(passages, first)) for first in range(len(passages))]
    best = list(max(runs, key=lambda run: sum(worths[index] for index in run)))
    kept = [index for index in best if worths[index] > 0] or best
    if kept[0] > 0 and passages[kept[0]].is_code and not passages[kept[0]].cues and len(kept) > 1:
        kept = kept[1:]  # Code means little without the sentence that leads to it.
    start = passages[kept[0]].start
    return _cut(text[start : passages[kept[-1]].end])


def _worth(passage: Passage, previous: Passage | None) -> float:
    if passage.is_code:
        is_introduced = previous is not None and _WORTH.keys() & previous.cues
        is_command = passage.cues or (is_introduced and len(passage.text) < MAX_EXCERPT_LENGTH)
        return _WORTH_OF_COMMAND if is_command else _WORTH_OF_ANY_TEXT
    if worth := max((_WORTH.get(cue, 0) for cue in passage.cues), default=0):
        return worth
    if _ONLY_MARKUP.fullmatch(passage.text):
        return 0
    is_courtesy = passage.cues & ROUTINE and len(passage.text) <= _MAX_COURTESY_LENGTH
    return 0 if is_courtesy else _WORTH_OF_ANY_TEXT


def _end_of_run(passages: list[Passage], first: int) -> int:
    """Return the index after the last passage that fits.

    A block of code that does not fit is included if a useful part of it does.
    """
    limit = passages[first].start + MAX_EXCERPT_LENGTH
    for index in range(first + 1, len(passages)):
        passage = passages[index]
        if passage.end > limit:
            is_cut = passage.is_code and passage.start + _MIN_CUT_LENGTH < limit
            return index + 1 if is_cut else index
    return len(passages)


def _cut(text: str) -> str:
    """Shorten a text to the limit, at a line's end if possible: half a command misleads."""
    if len(text) <= MAX_EXCERPT_LENGTH:
        return text
    start = text[: MAX_EXCERPT_LENGTH + 1]
    if "\n" in start[_MIN_CUT_LENGTH:]:
        end = start.rfind("\n")
    else:
        end = start.rfind(" ", _MIN_CUT_LENGTH)
    return text[: end if end > 0 else MAX_EXCERPT_LENGTH].rstrip()
