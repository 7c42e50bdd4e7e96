"""Cut what a person typed into the things that it asks for, each with its translations."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from kb.matching import terms
from kb.search.glossary import glossary

_MAX_WORDS_OF_A_TERM = 4


@dataclass(frozen=True)
class Concept:
    words: Sequence[str]  # As typed.
    translations: Sequence[str]

    def __str__(self) -> str:
        return ("" if terms.is_unspaced(self.words[0]) else " ").join(self.words)

    @cached_property
    def wordings(self) -> list[Sequence[str]]:
        return [self.words, *map(words_in, self.translations)]

    @cached_property
    def alternatives(self) -> list[frozenset[int]]:
        """Return each wording's term hashes. A thread that holds all of one holds the concept."""
        parts = ({part for word in one for part in terms.parts_of(word)} for one in self.wordings)
        return [frozenset(map(terms.term_hash, one)) for one in parts]

    @property
    def terms(self) -> set[int]:
        return {term for alternative in self.alternatives for term in alternative}

    @property
    def is_filler(self) -> bool:
        return not self.translations and str(self).casefold() in glossary().filler


def concepts_in(text: str, *, keeps_filler: bool = False) -> list[Concept]:
    """Return a text's distinct concepts. Filler is left out, unless there is nothing else."""
    concepts = {str(one).casefold(): one for one in _longest_terms(words_in(text))}.values()
    return [one for one in concepts if keeps_filler or not one.is_filler] or list(concepts)


def words_in(text: str) -> list[str]:
    words = [word for run in terms.words(text) for word in _cut(run)]
    return [word for word in words if terms.parts_of(word)]


def _cut(run: str) -> list[str]:
    if not terms.is_unspaced(run) or len(run) <= 2:
        return [run]
    import rjieba  # Its dictionary takes memory that a site without Chinese need not spend.

    return list(rjieba.cut(run))


def _longest_terms(words: list[str]) -> Iterator[Concept]:
    start = 0
    while start < len(words):
        stretches = (words[start : start + size] for size in range(_MAX_WORDS_OF_A_TERM, 0, -1))
        term = next(filter(glossary().translations, stretches), [words[start]])
        yield Concept(term, glossary().translations(term))
        start += len(term)
