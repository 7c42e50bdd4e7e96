"""What the importers of other services share."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from issues.models import Post, Thread
from issues.models.threads import OPEN_IN_SPACE, ThreadQuerySet
from issues.transfer.client import MissingError
from issues.transfer.records import BadRecord
from issues.transfer.stamps import Stamp

_Result = TypeVar("_Result")


@dataclass
class Source:
    """A repository or forum: how to import it, and what earlier runs stored of it."""

    name: str
    closed_as: str
    is_private: bool  # The operator asked for private threads.
    is_full: bool  # The operator asked to read every thread again.
    rechecks_old_threads: bool = True  # For what was hidden in them, which takes many requests.

    @cached_property
    def stamps(self) -> dict[str, Stamp]:
        if self.is_full:
            return {}
        stamped = (
            self._threads().exclude(source_stamp="").values_list("external_id", "source_stamp")
        )
        return {external_id: Stamp.parse(stamp) for external_id, stamp in stamped}

    def public_ids(self) -> list[str]:
        return list(self._threads().filter(private=False).values_list("external_id", flat=True))

    def public_posts(self) -> dict[str, set[str]]:
        """Return the ids of each public thread's imported posts that are not hidden."""
        posts = Post.objects.filter(
            thread__in=self._threads().filter(OPEN_IN_SPACE), hidden=False
        ).exclude(external_id="")
        by_thread = defaultdict(set)
        for thread_id, post_id in posts.values_list("thread__external_id", "external_id"):
            by_thread[thread_id].add(post_id)
        return dict(by_thread)

    def _threads(self) -> ThreadQuerySet:
        return Thread.objects.filter(source=self.name)


def fetched(place: str, fetch: Callable[[], _Result]) -> _Result | BadRecord:
    """Fetch one thread. If it is gone or oddly shaped, return a BadRecord so the rest go on."""
    try:
        return fetch()
    except MissingError as error:
        return BadRecord(place, str(error))
    except (KeyError, TypeError, AttributeError, IndexError) as error:
        return BadRecord(place, f"The reply has an unexpected shape: {error!r}.")


def names(labels: list[Any] | None) -> list[str]:
    return [label if isinstance(label, str) else label["name"] for label in labels or ()]
