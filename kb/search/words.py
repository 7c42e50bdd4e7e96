"""Search by words: a thread must hold them all, in either language."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from django.db.models import QuerySet

from issues.access import Viewer
from issues.models import Post, Thread
from issues.models.threads import ThreadQuerySet
from kb.matching import terms
from kb.meaning.asking import meaning_of
from kb.meaning.nearness import nearest
from kb.models import AttachmentAnalysis
from kb.search import index
from kb.search.concepts import Concept, concepts_in
from kb.search.glossary import glossary
from kb.search.index import SiteCorpus
from kb.search.partial import holding_most
from kb.search.query import Query, folded
from kb.search.scopes import scopes_for
from kb.search.snippets import Highlighter
from kb.search.spelling import corrections

PAGE_SIZE = 20
LAST_PAGE = 10_000
_FEW = 5
_MAX_BY_MEANING = 10
_MIN_COSINE = 0.5
_RANKED_TOGETHER = 50 * PAGE_SIZE
_FIRST_READ_FOR_PHRASES = 100
_MAX_READ_FOR_PHRASES = 2_000


@dataclass(frozen=True)
class Hit:
    thread: Thread
    pieces: list[str]  # The snippet, cut so that every second piece is a word of the query.
    missing: Sequence[str] = ()  # The query's words that the thread lacks.
    is_by_meaning: bool = False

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
    # The rest is looked for only where few threads hold every word.
    by_meaning: Sequence[Hit] = ()
    partial: Sequence[Hit] = ()
    did_you_mean: str | None = None


def search(query: Query, viewer: Viewer, among: ThreadQuerySet, page: int = 1) -> Found:
    """Search some of the viewer's threads. Pages are counted from 1."""
    among = among.filter(query.condition)
    concepts = concepts_in(query.text, keeps_filler=bool(query.phrases))
    start = (page - 1) * PAGE_SIZE
    is_complete = True
    threads: QuerySet[Thread]
    if concepts:
        holders = index.Holders([concept.alternatives for concept in concepts], among)
        wholes = {term for one in concepts for word in one.words for term in terms.terms_of(word)}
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
    hits = _hits(ids[:PAGE_SIZE], among, concepts, query.phrases)
    result = Found(hits, len(ids) > PAGE_SIZE, threads, is_complete)
    if concepts and not query.phrases and page == 1 and len(hits) < _FEW:
        return _widened(result, query, concepts, SiteCorpus(among, scopes_for(viewer)))
    return result


def _widened(found: Found, query: Query, concepts: list[Concept], corpus: SiteCorpus) -> Found:
    """Add what a search that found little may have been after."""
    among = corpus.threads
    shown = {hit.thread.pk for hit in found.hits}
    vector = meaning_of(query.text)
    near = {} if vector is None else nearest(vector, among, _MAX_BY_MEANING)
    close = [pk for pk, cosine in near.items() if cosine >= _MIN_COSINE and pk not in shown]
    missing = {
        pk: [str(concept) for concept in lacking]
        for pk, lacking in holding_most(concepts, corpus, PAGE_SIZE)
        if pk not in close
    }
    respelt = corrections([str(one) for one in concepts if not one.translations], corpus)
    return replace(
        found,
        by_meaning=[replace(hit, is_by_meaning=True) for hit in _hits(close, among, concepts)],
        partial=[
            replace(hit, missing=missing[hit.thread.pk])
            for hit in _hits(list(missing), among, concepts)
        ],
        did_you_mean=query.respelt(respelt) if respelt else None,
    )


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


def _hits(
    ids: list[int], among: ThreadQuerySet, concepts: list[Concept], phrases: Sequence[str] = ()
) -> list[Hit]:
    if not ids:
        return []
    words = [word for one in concepts for wording in one.wordings for word in wording]
    highlighter = Highlighter([one for one in words if one not in glossary().filler], phrases)
    threads = among.with_masters().in_bulk(ids)
    snippets: dict[int, list[str]] = {pk: [] for pk in threads}
    for thread_id, _title, text in _texts(list(threads)):
        snippets[thread_id].append(highlighter.snippet(text))
    return [
        Hit(threads[pk], highlighter.pieces(highlighter.best(snippets[pk])))
        for pk in ids
        if pk in threads
    ]
