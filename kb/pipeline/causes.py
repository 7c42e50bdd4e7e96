"""Step 2: choose a thread's causes from those of its posts and files."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from issues.attachments.logs import LogText
from issues.models import Thread
from kb.analysis import Analysis, Cause
from kb.analysis.results import CONFIDENT, TITLE_LINE
from kb.analysis.signature import stable_words
from kb.links.marks import marked_cause
from kb.matching.agreement import best_agreement
from kb.models import Correction
from kb.pipeline.analysing import AnalysedLog

_MAX_CAUSES = 20
_MIN_TITLE_WORDS = 3


class PlacedCause(NamedTuple):
    log: LogText
    cause: Cause

    @property
    def is_in_question(self) -> bool:
        return self.log.post.is_question

    @property
    def is_outside_the_text(self) -> bool:
        return bool(self.log.attachment) or self.cause.line == TITLE_LINE

    @property
    def is_confident(self) -> bool:
        return self.cause.confidence > CONFIDENT


class Title(NamedTuple):
    text: str  # Empty if no person wrote it.
    analysis: Analysis

    def names(self, cause: Cause) -> bool:
        pair = best_agreement([cause], self.analysis.causes)
        if pair and (pair.is_same_line or (pair.is_repeat and not pair.has_other_subject)):
            return True
        title_words = f" {' '.join(stable_words(self.text))} "
        # A title often quotes the message without what stands before it.
        for message in (cause.text, cause.text.split(": ")[-1]):
            words = stable_words(message)
            if len(words) >= _MIN_TITLE_WORDS and f" {' '.join(words)} " in title_words:
                return True
        return False


def choose_causes(
    logs: Sequence[AnalysedLog], title: Title, correction: Correction
) -> list[PlacedCause]:
    """Return the distinct causes in order. A marked line replaces its log's first, and leads."""
    marked = []
    found = []
    for analysed in logs:
        causes = analysed.analysis.likely_causes
        if cause := marked_cause(correction, analysed.log):
            marked.append(PlacedCause(analysed.log, cause))
            causes = causes[1:]
        found += [PlacedCause(analysed.log, cause) for cause in causes]
    clear = [one for one in found if one.is_confident]
    if not marked and not any(one.is_in_question or title.names(one.cause) for one in clear):
        found = [*(PlacedCause(logs[0].log, cause) for cause in title.analysis.causes), *found]
    # A guess counts only in the question, and gives way to a clear cause in its title or its files.
    allows_guesses = not any(
        one.is_in_question and one.is_confident and one.is_outside_the_text for one in found
    )
    kept = [one for one in found if one.is_confident or (allows_guesses and one.is_in_question)]
    distinct: dict[str, PlacedCause] = {}
    for one in marked + kept:
        distinct.setdefault(one.cause.signature, one)
    chosen = list(distinct.values())[:_MAX_CAUSES]
    if chosen and correction.category:
        log, first = chosen[0]
        chosen[0] = PlacedCause(log, replace(first, category=correction.category))
    return chosen


def asked_about(thread: Thread, title: Title, causes: Sequence[PlacedCause]) -> list[PlacedCause]:
    """Return the causes that the question or its title is about.

    Others, which people bring up in replies, need other fixes.
    """
    if all(one.is_in_question for one in causes):
        return list(causes)
    # A reply with the first log stands in for the question, unless the title names something else.
    in_texts = [one for one in causes if one.cause.line != TITLE_LINE]
    first = next((one for one in in_texts if one.is_confident), in_texts[0])
    is_by_asker = first.log.post.author_id == thread.author_id
    stands_in = first.cause.is_marked or is_by_asker or not title.analysis.causes
    stand_in = first.log.post if stands_in else None
    return [
        one
        for one in causes
        if one.is_in_question or one.log.post == stand_in or title.names(one.cause)
    ]
