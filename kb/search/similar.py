"""Rank some of the site's threads against a report."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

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
from kb.search.index import SiteCorpus
from kb.search.questions import reworded
from kb.search.sql import picked

_BY_MEANING = 30
FIX_FIELDS = ("accepted_post", "fix_basis", "fixed_in")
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
    ids = [candidate.id for candidate in candidates]
    offered = _targets(ids, masters, own)
    master_of = {pk: pk for pk in offered} | master_ids(set(ids) - offered.keys(), masters)
    if further := set(master_of.values()) - offered.keys():
        offered |= _targets(further, masters, own)
    targets = {
        pk: offered[master]._replace(votes=votes[master] or votes[pk])
        for pk, master in master_of.items()
        if master in offered
    }
    return in_order(report, candidates, targets)


def _targets(
    ids: Collection[int], masters: ThreadQuerySet, own: Thread | None
) -> dict[int, Target]:
    """Describe those of the threads that can be offered as they are."""
    rows = picked(masters, ids).filter(duplicate_of=None)
    return {
        pk: Target(
            pk, fix_strength(*fix), is_elsewhere=own is not None and own.space_id != space_id
        )
        for pk, space_id, *fix in rows.values_list("pk", "space", *FIX_FIELDS)
    }


def fix_strength(accepted_id: int | None, basis: str | None, fixed_in: str) -> FixStrength:
    if accepted_id or basis == FixBasis.CONFIRMED:
        return FixStrength.CONFIRMED
    return FixStrength.LIKELY if fixed_in or basis == FixBasis.LIKELY else FixStrength.NONE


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
    votes: Counter[int] = Counter()
    about_them = Feedback.objects.filter(signature__in=failure_keys(causes))
    if not about_them.exists():
        return votes
    feedback = about_them.shared().filter(corpus.threads.as_filter("target"))
    for (_thread_id, target_id), kind in feedback.exclude(thread=own).decisions().items():
        votes[target_id] += _VOTES.get(kind, 0)
    return votes
