"""Links from a thread to the threads that may hold its fix."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from django.db import models, transaction

from issues import access
from issues.actions import changes
from issues.models import Change, Status, Thread
from issues.models.threads import UNSOLVED, ThreadQuerySet
from kb.indexing import Reading
from kb.known_issues.rules import known_issues_for
from kb.matching.matcher import Match, Result, find, presented
from kb.matching.profile import Finding
from kb.matching.reasons import ALSO_SEEN, Reason
from kb.models import Diagnosis, Failure, KnownIssue, Link, Opinion, Verdict

MOST_SHOWN = 5
_MOST_STORED = 10  # Spares, for when a target is reopened, dismissed or hidden from the reader.
# Added to a score, which the matcher keeps between 0 and 1.
_LIFT = {Opinion.Kind.SOLVED: 2, Opinion.Kind.LINKED: 1, Opinion.Kind.TRIED: -1, Opinion.Kind.DIFFERENT: -2}


class State(models.TextChoices):
    PENDING = "pending"
    DONE = "done"
    FAILED = "failed"


@dataclass(frozen=True)
class Links:
    state: State
    diagnosis: Diagnosis | None
    failures: list[Failure]
    known_issues: list[KnownIssue]
    results: list[Match]
    also_open: list[Thread]
    dismissed: list[Match]
    own_opinions: Mapping[int, str]  # The viewer's, by target.


def link(reading: Reading) -> None:
    thread = reading.thread
    others = Thread.objects.exclude(pk=thread.pk)
    # Ranked apart, so that a private thread never takes a public one's place.
    results = [result for private in (False, True) for result in _best(reading, others.filter(private=private))]
    with transaction.atomic():
        changes.locked(thread)
        if Diagnosis.objects.filter(thread=thread, revision=thread.revision).update(is_linked=True):
            thread.links.all().delete()
            Link.objects.bulk_create(Link(thread=thread, **vars(result)) for result in results)


def state_of(thread: Thread) -> State:
    """Asking about a thread whose links are missing or stale is what gets them made."""
    if states := set(thread.changes.values_list("state", flat=True)):
        return State.FAILED if states == {Change.State.FAILED} else State.PENDING
    if Diagnosis.objects.filter(thread=thread, is_linked=True).exists():
        return State.DONE
    changes.request_work(thread)
    return State.PENDING


def links_for(viewer: access.Viewer, thread: Thread) -> Links:
    # The state is read first: were it second, "done" could come with the links from before.
    state = state_of(thread)
    failures = list(thread.failures.defer("context"))
    diagnosis = Diagnosis.objects.filter(thread=thread).first()
    opinions = list(thread.opinions.select_related("user"))
    decided = {opinion.target_id: Opinion.Kind(opinion.kind) for opinion in opinions if opinion.has_say}
    results = _with_opinions(thread.links.all(), opinions, decided)
    refused = {pk for pk, kind in decided.items() if kind == Opinion.Kind.DIFFERENT}
    by_hand = {opinion.target_id for opinion in opinions} - refused

    visible = access.visible_threads(viewer)
    matches = presented(results, visible, diagnosis.environment if diagnosis else {})
    resolved = [match for match in matches if match.thread.status == Status.RESOLVED and match.thread.pk not in refused]
    others = open_twins(failures, visible.exclude(pk__in=[thread.pk, *refused]))
    also_open = [m.thread for m in matches if m.thread.pk in by_hand and m.thread.status != Status.RESOLVED]
    asked_in = thread.posts.filter(models.Q(number=0) | models.Q(pk__in=[f.post_id for f in failures[:1]]))
    return Links(
        state=state,
        diagnosis=diagnosis,
        failures=failures,
        known_issues=known_issues_for(asked_in.values_list("text", flat=True), failures),
        results=[match for rank, match in enumerate(resolved) if rank < MOST_SHOWN or match.thread.pk in by_hand],
        also_open=list(dict.fromkeys([*also_open, *others])),
        dismissed=[match for match in matches if match.thread.pk in refused],
        own_opinions={opinion.target_id: opinion.kind for opinion in opinions if opinion.user_id == viewer.pk},
    )


def open_twins(causes: Sequence[Finding], among: ThreadQuerySet) -> ThreadQuerySet:
    twins = Failure.objects.filter(signature__in=[cause.signature for cause in causes if not cause.is_vague])
    return among.filter(status__in=UNSOLVED, pk__in=twins.values("thread")).with_details().order_by("-pk")[:MOST_SHOWN]


def _best(reading: Reading, among: ThreadQuerySet) -> list[Result]:
    found = find(reading.report, among, own=reading.thread) if among.exists() else []
    return [result for result in found if result.verdict != Verdict.WEAK][:_MOST_STORED]


def _with_opinions(
    links: Iterable[Link], opinions: Sequence[Opinion], decided: Mapping[int, Opinion.Kind]
) -> list[Result]:
    """Anyone may add a link or comment on one. The newest word of the asker or a maintainer decides its place."""
    results = {
        link.target_id: Result(link.target_id, link.score, Verdict(link.verdict), [Reason(*r) for r in link.reasons])
        for link in links
    }
    for opinion in opinions:
        pk, kind = opinion.target_id, Opinion.Kind(opinion.kind)
        if pk not in results and kind == Opinion.Kind.DIFFERENT and not opinion.has_say:
            continue
        result = results.get(pk, Result(pk, 0, Verdict.RELATED, []))
        results[pk] = replace(result, reasons=[Reason(kind, opinion.user.name), *result.reasons])
    for pk, kind in decided.items():
        results[pk] = _lifted(results[pk], kind)
    return sorted(results.values(), key=lambda result: (result.score, result.target_id), reverse=True)


def _lifted(result: Result, kind: Opinion.Kind) -> Result:
    result = replace(result, score=result.score + _LIFT[kind])
    if kind == Opinion.Kind.SOLVED:
        return replace(result, verdict=Verdict.SAME, reasons=[r for r in result.reasons if r.kind != ALSO_SEEN])
    return replace(result, verdict=Verdict.WEAK) if kind == Opinion.Kind.DIFFERENT else result
