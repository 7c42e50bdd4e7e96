"""A site's own threads as a history to replay."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from issues.models import Post
from issues.models.threads import ThreadQuerySet
from kb.matching.ordering import FixStrength
from kb.matching.profile import Report
from kb.matching.replay import History, Labels
from kb.models import Cause, Feedback
from kb.search.index import site_sameness
from kb.search.similar import FIX_FIELDS, fix_strength

_CONFIRMING = (Feedback.Kind.SOLVED, Feedback.Kind.LINKED)


def site_history(threads: ThreadQuerySet) -> History:
    """Label the threads by their duplicates, and by what askers and maintainers said of links."""
    reports = _questions(threads)
    numbers = {thread_id: number for number, thread_id in enumerate(reports)}
    decisions = Feedback.objects.decisions()
    same = [pair for pair, kind in decisions.items() if kind in _CONFIRMING]
    same += [(pk, master) for pk, master in threads.values_list("pk", "duplicate_of") if master]
    different = [pair for pair, kind in decisions.items() if kind == Feedback.Kind.DIFFERENT]
    labels = Labels(_both_ways(same, numbers), _both_ways(different, numbers))
    strengths = [(pk, fix_strength(*fix)) for pk, *fix in threads.values_list("pk", *FIX_FIELDS)]
    fixes = {numbers[pk]: FixStrength(strength) for pk, strength in strengths if pk in numbers}
    history = History(list(reports.values()), labels, fixes)
    history.sameness = site_sameness()
    return history


def _questions(threads: ThreadQuerySet) -> dict[int, Report]:
    """Return each thread's question. Matching its replies would give the answer away."""
    replies = defaultdict(list)
    visible = Post.objects.filter(thread__in=threads, number__gt=0, hidden=False)
    for pk, text in visible.values_list("thread", "text").iterator():
        replies[pk].append(text)
    causes = defaultdict(list)
    for cause in Cause.objects.filter(post__number=0).defer("context"):
        causes[cause.thread_id].append(cause)
    rows = Post.objects.filter(thread__in=threads, number=0).values_list(
        "thread", "thread__title", "text", "thread__created_at", "thread__diagnosis__environment"
    )
    return {
        pk: Report(title, text, causes[pk], asked, environment or {}, "\n".join(replies[pk]))
        for pk, title, text, asked, environment in rows.iterator()
    }


def _both_ways(pairs: Iterable[tuple[int, int]], numbers: Mapping[int, int]) -> dict[int, set[int]]:
    partners = defaultdict(set)
    for one, other in pairs:
        if one in numbers and other in numbers:
            partners[numbers[one]].add(numbers[other])
            partners[numbers[other]].add(numbers[one])
    return dict(partners)
