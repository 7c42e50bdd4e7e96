"""Rank some of the site's threads against a report."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from django.db.models import Case, Exists, OuterRef, Q, When

from issues.duplicates import master_ids
from issues.models import FixBasis, Status, Thread
from issues.models.spaces import GENERAL_ID
from issues.models.threads import UNSOLVED, ThreadQuerySet
from kb.matching.agreement import failure_keys
from kb.matching.meaning import with_meaning
from kb.matching.ordering import FixStrength, Result, Target, in_order
from kb.matching.profile import CauseLike, Report
from kb.matching.ranking import Candidate, candidates_for
from kb.meaning import nearness
from kb.meaning.encoders import Vector
from kb.models import Feedback
from kb.search.index import SiteCorpus, picked
from kb.search.questions import reworded

_BY_MEANING = 30
FIX_STRENGTH = Case(
    When(accepted_post__isnull=False, then=FixStrength.CONFIRMED.value),
    When(fix_basis=FixBasis.CONFIRMED, then=FixStrength.CONFIRMED.value),
    When(Q(fix_basis=FixBasis.LIKELY) | ~Q(fixed_in=""), then=FixStrength.LIKELY.value),
    default=FixStrength.NONE.value,
)
_VOTES: dict[str, int] = {Feedback.Kind.SOLVED: 1, Feedback.Kind.DIFFERENT: -1}


def resolved(threads: ThreadQuerySet) -> ThreadQuerySet:
    """Keep the resolved threads, and the duplicates that may lead to one."""
    # Put negatively, so that SQLite does not choose the index on status, which most threads pass.
    threads = threads.exclude(status__in=[*UNSOLVED, Status.CLOSED])
    return threads.exclude(status=Status.DUPLICATE, duplicate_of=None)


def find_similar(
    report: Report,
    corpus: SiteCorpus,
    masters: ThreadQuerySet,
    *,
    own: Thread | None = None,
    vector: Vector | None = None,
) -> list[Result]:
    """Return the corpus's threads that are most like the report, best first.

    A duplicate gives way to its master, or is left out if that is not among `masters`.
    `own` is the thread that the report comes from, whose feedback is applied when it is shown.
    `vector` is the report's meaning.
    """
    report = reworded(report, corpus)
    votes = _votes(report.causes, corpus, own)
    candidates = _candidates(report, corpus, vector, [*votes, *_in_own_space(report, corpus, own)])
    master_of = master_ids([candidate.id for candidate in candidates], masters)
    rows = picked(masters, set(master_of.values())).values_list("pk", FIX_STRENGTH, "space")
    offered = {
        pk: Target(pk, FixStrength(fix), is_elsewhere=own is not None and own.space_id != space_id)
        for pk, fix, space_id in rows
    }
    targets = {
        pk: offered[master]._replace(votes=votes[master] or votes[pk])
        for pk, master in master_of.items()
        if master in offered
    }
    return in_order(report, candidates, targets)


def _candidates(
    report: Report, corpus: SiteCorpus, vector: Vector | None, also: list[int]
) -> list[Candidate]:
    if vector is None:
        return candidates_for(report, corpus, also)
    nearest = nearness.nearest(vector, corpus.threads, _BY_MEANING)
    candidates = candidates_for(report, corpus, [*also, *nearest])
    cosines = nearness.cosines(vector, [candidate.id for candidate in candidates])
    return with_meaning(report, candidates, cosines)


def _in_own_space(report: Report, corpus: SiteCorpus, own: Thread | None) -> Iterable[int]:
    """Return a smaller space's threads with the failure, which the rest might crowd out."""
    if own is None or own.space_id == GENERAL_ID:
        return []
    own_space = replace(corpus, threads=corpus.threads.filter(space=own.space_id))
    return own_space.with_failures(failure_keys(report.causes))


def _votes(causes: Sequence[CauseLike], corpus: SiteCorpus, own: Thread | None) -> Counter[int]:
    """Add up, by target id, what was decided in other threads with one of these failures."""
    feedback = Feedback.objects.shared().filter(
        Exists(corpus.threads.filter(pk=OuterRef("target"))), signature__in=failure_keys(causes)
    )
    votes: Counter[int] = Counter()
    for (_thread_id, target_id), kind in feedback.exclude(thread=own).decisions().items():
        votes[target_id] += _VOTES.get(kind, 0)
    return votes
