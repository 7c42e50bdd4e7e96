"""One post as the judge reads it."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from kb.fixes.judging.cues import ADVICE, ROUTINE, Cue
from kb.fixes.judging.passages import Passage, passages_of, quotations_in

_MAX_COMPARED_LENGTH = 20_000
_MAX_COMPARED_PASSAGE_LENGTH = 500
_WORD = re.compile(r"[a-z][\w.=-]{3,}\w", re.ASCII)  # Shorter ones are mostly "with" and "that".
_CHINESE_PAIR = re.compile("(?=([\u4e00-\u9fff]{2}))")


@dataclass(frozen=True, eq=False)
class Message:
    id: int
    author: str
    text: str
    is_by_asker: bool

    @cached_property
    def passages(self) -> list[Passage]:
        return passages_of(self.text)

    @cached_property
    def sentences(self) -> list[Passage]:
        return [passage for passage in self.passages if not passage.is_code]

    @cached_property
    def prose(self) -> str:
        return " ".join(sentence.text for sentence in self.sentences)

    @cached_property
    def size(self) -> int:
        """The length of its prose in bytes, which puts Chinese and English on about one scale."""
        return len(self.prose.encode(errors="replace"))

    @cached_property
    def cues(self) -> Counter[Cue]:
        """How many of its passages have each cue."""
        return Counter(cue for passage in self.passages for cue in passage.cues)

    @cached_property
    def terms(self) -> set[str]:
        return terms_in(
            " ".join(passage.text[:_MAX_COMPARED_PASSAGE_LENGTH] for passage in self.passages)
        )

    @cached_property
    def quoted_terms(self) -> set[str]:
        return terms_in(quotations_in(self.text))

    @cached_property
    def advice_terms(self) -> set[str]:
        """The terms of its advice, and of the code that follows a piece of advice."""
        texts = []
        is_advice = False
        for passage in self.passages:
            is_advice = (is_advice and passage.is_code) or not ADVICE.isdisjoint(passage.cues)
            if is_advice:
                texts.append(passage.text[:_MAX_COMPARED_PASSAGE_LENGTH])
        return terms_in(" ".join(texts))

    @cached_property
    def gives_advice(self) -> bool:
        return not ADVICE.isdisjoint(self.cues)

    @property
    def is_routine(self) -> bool:
        """Whether it holds nothing but questions, requests, promises and courtesies."""
        return all(
            Cue.QUESTION in passage.cues or passage.cues & ROUTINE for passage in self.passages
        )

    @cached_property
    def reports_success(self) -> bool:
        return self._last_result in (Cue.SUCCESS, Cue.OWN_SOLUTION)

    @cached_property
    def reports_failure(self) -> bool:
        return self._last_result == Cue.FAILURE

    @cached_property
    def _last_result(self) -> Cue | None:
        """The last success or failure that it reports, since people list attempts in order."""
        for sentence in reversed(self.sentences):
            for result in (Cue.FAILURE, Cue.SUCCESS, Cue.OWN_SOLUTION):
                if result in sentence.cues:
                    return result
        return None


def terms_in(text: str) -> set[str]:
    text = text[:_MAX_COMPARED_LENGTH].lower()
    return {*_WORD.findall(text), *_CHINESE_PAIR.findall(text)}
