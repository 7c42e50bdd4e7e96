"""Find the earlier threads most like a report."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from issues.models import Post, Thread
from issues.models.threads import ThreadQuerySet
from kb.analysis import Analysis, Cause
from kb.matching import index, terms
from kb.matching.reasons import ALSO_SEEN, Reason
from kb.matching.verdicts import judge
from kb.models import Failure, Verdict
from kb.site.analyzer import analyzer

_MOST_BY_SIGNATURE = 100


@dataclass(frozen=True)
class Match:
    thread: Thread
    score: float
    verdict: Verdict
    reasons: list[Reason]

    @property
    def answer(self) -> Post | None:
        is_for_another_failure = any(reason.kind == ALSO_SEEN for reason in self.reasons)
        return None if is_for_another_failure else self.thread.accepted_post


def match_text(title: str, text: str, among: ThreadQuerySet, limit: int) -> tuple[Analysis, list[Match]]:
    analysis = analyzer().analyze(text, mask=True)
    vector = terms.matching_vector(title, text, (cause.text for cause in analysis.failures))
    return analysis, best_matches(vector, analysis.failures, among, limit)


def best_matches(vector: terms.Vector, causes: Sequence[Cause], among: ThreadQuerySet, limit: int) -> list[Match]:
    # Fetched by signature too: the commonest failure has the commonest words, and matters most.
    same_signature = Failure.objects.filter(signature__in=[cause.signature for cause in causes], thread__in=among)
    twins = same_signature.order_by("-is_asked_about", "-thread").values_list("thread", flat=True)
    similarities = index.similarities(vector, among, also=twins[:_MOST_BY_SIGNATURE])
    failures = defaultdict(list)
    for failure in Failure.objects.filter(thread__in=similarities):
        failures[failure.thread_id].append(failure)
    judged = {pk: judge(causes, failures[pk], similarity) for pk, similarity in similarities.items()}
    best = sorted(judged, key=lambda pk: (judged[pk].score, pk), reverse=True)[:limit]
    threads = threads_with_answers(among, best)
    return [
        Match(threads[pk], judged[pk].score, judged[pk].verdict, judged[pk].reasons) for pk in best if pk in threads
    ]


def threads_with_answers(among: ThreadQuerySet, ids: Iterable[int]) -> dict[int, Thread]:
    return among.with_details().select_related("accepted_post__author").in_bulk(list(ids))


def worth_showing(matches: Iterable[Match]) -> list[Match]:
    return [match for match in matches if match.verdict != Verdict.WEAK]
