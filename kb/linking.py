"""Links from a thread to the resolved threads that may hold its fix."""

from dataclasses import dataclass

from django.db import models, transaction

from issues import access
from issues.actions import changes
from issues.models import Change, Status, Thread
from kb.indexing import Reading
from kb.matching.matcher import Match, best_matches, threads_with_answers, worth_showing
from kb.matching.reasons import Reason
from kb.models import Diagnosis, Link, Verdict

MOST_SHOWN = 5
_MOST_STORED = 10  # Spares, for when a target is reopened or hidden from the reader.


class State(models.TextChoices):
    PENDING = "pending"
    DONE = "done"
    FAILED = "failed"


@dataclass(frozen=True)
class Links:
    state: State
    results: list[Match]


def link(reading: Reading) -> None:
    thread = reading.thread
    resolved = Thread.objects.filter(status=Status.RESOLVED).exclude(pk=thread.pk)
    # Ranked apart, so that a private thread never takes a public one's place.
    matches = [
        match
        for private in (False, True)
        for match in best_matches(reading.vector, reading.causes, resolved.filter(private=private), _MOST_STORED)
    ]
    with transaction.atomic():
        changes.locked(thread)
        if Diagnosis.objects.filter(thread=thread, revision=thread.revision).update(is_linked=True):
            thread.links.all().delete()
            Link.objects.bulk_create(
                Link(thread=thread, target=m.thread, score=m.score, verdict=m.verdict, reasons=m.reasons)
                for m in worth_showing(matches)
            )


def state_of(thread: Thread) -> State:
    """Asking about an imported or reanalysed thread is what gets it linked."""
    if states := set(thread.changes.values_list("state", flat=True)):
        return State.FAILED if states == {Change.State.FAILED} else State.PENDING
    if Diagnosis.objects.filter(thread=thread, is_linked=True).exists():
        return State.DONE
    changes.request_work(thread)
    return State.PENDING


def links_for(viewer: access.Viewer, thread: Thread) -> Links:
    # The state is read first: were it second, "done" could come with the links from before.
    state = state_of(thread)
    stored = list(thread.links.order_by("-score", "-target"))
    resolved = access.visible_threads(viewer).filter(status=Status.RESOLVED)
    targets = threads_with_answers(resolved, (link.target_id for link in stored))
    matches = [
        Match(targets[link.target_id], link.score, Verdict(link.verdict), [Reason(*pair) for pair in link.reasons])
        for link in stored
        if link.target_id in targets
    ]
    return Links(state, matches[:MOST_SHOWN])
