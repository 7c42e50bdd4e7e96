"""Embed the threads that were stored before the model was set, or while it was down."""

from collections.abc import Iterator

from issues.models import Thread
from kb.links.freshness import expire_links
from kb.meaning import storing


def catch_up(seconds: float = float("inf")) -> Iterator[int]:
    """Yield the size of each batch that is done."""
    for thread_ids in storing.fill(seconds):
        expire_links(Thread.objects.filter(pk__in=thread_ids))
        yield len(thread_ids)
