"""Search by words: a thread must hold them all."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from django.db.models import QuerySet

from issues.models import Post, Thread
from issues.models.threads import ThreadQuerySet
from kb.matching import terms
from kb.models import AttachmentAnalysis
from kb.search import index
from kb.search.query import Query, folded
from kb.search.snippets import Highlighter

PAGE_SIZE = 20
LAST_PAGE = 10_000
_RANKED_TOGETHER = 50 * PAGE_SIZE
_FIRST_READ_FOR_PHRASES = 100
_MAX_READ_FOR_PHRASES = 2_000


@dataclass(frozen=True)
class Hit:
    thread: Thread
    pieces: list[str]  # The snippet, cut so that every second piece is a word of the query.

    @property
    def snippet(self) -> str:
        return "".join(self.pieces)

    @property
    def highlights(self) -> Iterator[tuple[int, int]]:
        end = 0
        for number, piece in enumerate(self.pieces):
            start, end = end, end + len(piece)
            if number % 2:
                yield start, end


@dataclass(frozen=True)
class Found:
    hits: list[Hit]  # One page of them.
    has_more: bool
    threads: QuerySet[Thread]  # Those of every page.
    is_complete: bool = True  # Phrases are looked for only as far as the page needs.


def search(query: Query, among: ThreadQuerySet, page: int = 1) -> Found:
    """Pages are counted from 1."""
    among = among.filter(query.condition)
    words = terms.words(query.text)
    parts = {part for word in words for part in terms.parts_of(word)}
    start = (page - 1) * PAGE_SIZE
    is_complete = True
    threads: QuerySet[Thread]
    if parts:
        wholes = {term for word in words for term in terms.terms_of(word)}
        holders = index.Holders({*map(terms.term_hash, parts)}, among)
        holding = partial(holders.ranked, {*map(terms.term_hash, wholes)})
        if query.phrases:
            found, is_complete = _with_phrases(holding, query.phrases, start + PAGE_SIZE + 1)
            threads = Thread.objects.filter(pk__in=found)
            ids = found[start:]
        else:
            threads = holders.threads()
            ids = _ranked(holding, start)
    else:
        threads = (among if query.condition else among.none()).order_by("-updated_at", "-pk")
        ids = list(threads.values_list("pk", flat=True)[start : start + PAGE_SIZE + 1])
    hits = _hits(ids[:PAGE_SIZE], among, Highlighter(words, query.phrases))
    return Found(hits, len(ids) > PAGE_SIZE, threads, is_complete)


def _ranked(holding: Callable[[slice], list[int]], start: int) -> list[int]:
    """Return a page of ids and one more. Ranking a thousand at a time keeps common words quick."""
    first, within = start - start % _RANKED_TOGETHER, start % _RANKED_TOGETHER
    ids = holding(slice(first, first + _RANKED_TOGETHER))
    if len(ids) == within + PAGE_SIZE == _RANKED_TOGETHER:
        ids += holding(slice(first + _RANKED_TOGETHER, first + _RANKED_TOGETHER + 1))
    return ids[within : within + PAGE_SIZE + 1]


def _with_phrases(
    holding: Callable[[slice], list[int]], phrases: list[str], wanted: int
) -> tuple[list[int], bool]:
    """Return at least as many ids as are wanted, or all. Say too whether they are all."""
    ranked = holding(slice(_MAX_READ_FOR_PHRASES))
    first, rest = ranked[:_FIRST_READ_FOR_PHRASES], ranked[_FIRST_READ_FOR_PHRASES:]
    found = _holding_phrases(first, phrases)
    if rest and len(found) >= wanted:
        return found, False
    return found + _holding_phrases(rest, phrases), len(ranked) < _MAX_READ_FOR_PHRASES


def _holding_phrases(ids: list[int], phrases: list[str]) -> list[int]:
    """The index knows no word order, so the threads that hold the words are read."""
    missing = {pk: set(phrases) for pk in ids}
    for pk, title, text in _texts(ids):
        if missing[pk]:
            plain = f"{folded(title)}\n{folded(text)}"
            missing[pk] = {phrase for phrase in missing[pk] if phrase not in plain}
    return [pk for pk in ids if not missing[pk]]


def _texts(ids: list[int]) -> Iterator[tuple[int, str, str]]:
    """Each post and each attachment's extract, with its thread's id and title."""
    posts = Post.objects.filter(thread__in=ids, hidden=False).order_by()
    extracts = AttachmentAnalysis.objects.filter(attachment__post__in=posts)
    return (
        posts.values_list("thread", "thread__title", "text")
        .union(
            extracts.values_list(
                "attachment__post__thread", "attachment__post__thread__title", "extract"
            ),
            all=True,
        )
        .iterator(50)
    )


def _hits(ids: list[int], among: ThreadQuerySet, highlighter: Highlighter) -> list[Hit]:
    threads = among.with_details().in_bulk(ids)
    snippets: dict[int, list[str]] = {pk: [] for pk in threads}
    for thread_id, _title, text in _texts(list(threads)):
        snippets[thread_id].append(highlighter.snippet(text))
    return [
        Hit(threads[pk], highlighter.pieces(highlighter.best(snippets[pk])))
        for pk in ids
        if pk in threads
    ]
