"""Guess what a mistyped word meant, from the words that the reader may see.

The index holds hashes, not words. So each word that is one slip away is hashed and looked up.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from string import ascii_lowercase

from issues.models import Post
from kb.matching import terms
from kb.search.index import Holders, SiteCorpus

_LENGTHS = range(4, 31)
_MAX_WORDS = 5
_THREADS_READ = 5


def corrections(words: Sequence[str], corpus: SiteCorpus) -> dict[str, str]:
    """Return the likeliest spelling of each word that none of the corpus's threads holds."""
    checked = [one for one in words if len(one) in _LENGTHS and one.isascii() and one[0].isalpha()]
    counts = corpus.counts(map(hash_of, checked))
    unknown = [word for word in checked if not counts.get(hash_of(word))][:_MAX_WORDS]
    found = {word: _correction(word, corpus) for word in unknown}
    return {word: spelling for word, spelling in found.items() if spelling}


def hash_of(word: str) -> int:
    return terms.term_hash(terms.terms_of(word)[0])


def _correction(word: str, corpus: SiteCorpus) -> str | None:
    if _holders(word, corpus):
        return None  # It is in a private thread, whose words are not counted.
    slips = {slip: hash_of(slip) for slip in _one_slip_from(word.lower())}
    counts = corpus.counts(set(slips.values()))
    commonest = max(slips, key=lambda slip: counts.get(slips[slip], 0))
    if not counts.get(slips[commonest]):
        return None
    # Several slips may share that stem. The one that people wrote is the word.
    written = Counter(one for one in _words_beside(commonest, corpus) if one.lower() in slips)
    alike = [one for one, _times in written.most_common() if slips[one.lower()] == slips[commonest]]
    spelling = next(iter(alike), None)
    return spelling.lower() if spelling and word.islower() else spelling


def _one_slip_from(word: str) -> Iterator[str]:
    """Yield the word with a letter dropped, swapped, changed or added. Digits are never slips."""
    for place in range(len(word) + 1):
        head, tail = word[:place], word[place:]
        yield from (head + letter + tail for letter in ascii_lowercase)
        if tail[:1].isalpha():
            yield head + tail[1:]
            yield head + tail[1:2] + tail[0] + tail[2:]
            yield from (head + letter + tail[1:] for letter in ascii_lowercase)


def _holders(word: str, corpus: SiteCorpus) -> list[int]:
    return Holders([[frozenset([hash_of(word)])]], corpus.threads).ranked([], slice(_THREADS_READ))


def _words_beside(word: str, corpus: SiteCorpus) -> Iterable[str]:
    posts = Post.objects.filter(thread__in=_holders(word, corpus), hidden=False)
    for title, text in posts.values_list("thread__title", "text").iterator(20):
        for one in terms.words(f"{title}\n{text}"):
            yield from {one, *terms.pieces_of(one)}
