"""The posts and events that a thread's page shows. A long thread's middle is left as gaps."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from heapq import merge
from operator import attrgetter

from issues import access
from issues.models import Event, Post, Thread

_OPENING_POSTS = 10
_CLOSING_POSTS = 20
_POSTS_AT_ONCE = 50
_MAX_UNFOLDED_REPLIES = 40


@dataclass
class Gap:
    """Posts in a row that are not shown."""

    first_id: int
    last_id: int
    length: int = 1


Entry = Post | Event | Gap


def conversation(
    viewer: access.Viewer,
    thread: Thread,
    events: Sequence[Event],
    pinned_ids: Collection[int | None],
    start_id: int | None,
) -> list[Entry]:
    """Show both ends of a thread, the pinned posts, and a stretch from the post `start_id` on."""
    if thread.reply_count <= _MAX_UNFOLDED_REPLIES:
        return _merged(_whole_posts(viewer, thread), events)
    outline = _outline(viewer, thread)
    ids = [post.pk for post in outline]
    shown = {*ids[:_OPENING_POSTS], *ids[-_CLOSING_POSTS:], *filter(None, pinned_ids)}
    if start_id in ids:
        shown.update(ids[ids.index(start_id) :][:_POSTS_AT_ONCE])
    return _with_gaps(_merged(outline, events), _whole_posts(viewer, thread, shown))


def start_of_gap(
    viewer: access.Viewer, thread: Thread, events: Sequence[Event], first_id: int, last_id: int
) -> list[Entry]:
    """Show a gap's first posts, and what is left of it as a smaller gap."""
    outline = _outline(viewer, thread)
    ids = [post.pk for post in outline]
    if first_id not in ids:
        return []
    first = ids.index(first_id)
    end = ids.index(last_id) + 1 if last_id in ids else len(ids)
    entries = _merged(outline, events)
    stop = entries.index(outline[end]) if end < len(outline) else None
    shown = _whole_posts(viewer, thread, ids[first:end][:_POSTS_AT_ONCE])
    return _with_gaps(entries[entries.index(outline[first]) : stop], shown)


def _outline(viewer: access.Viewer, thread: Thread) -> list[Post]:
    return list(access.visible_posts(viewer, thread).only("thread", "created_at"))


def _whole_posts(
    viewer: access.Viewer, thread: Thread, ids: Collection[int] | None = None
) -> list[Post]:
    posts = access.visible_posts(viewer, thread)
    if ids is not None:
        posts = posts.filter(pk__in=ids)
    return list(posts.select_related("author").prefetch_related("attachments"))


def _merged(posts: Sequence[Post], events: Sequence[Event]) -> list[Entry]:
    """Merge posts and events by time. Posts keep their order even if an import gave odd times."""
    question, *replies = posts
    later: Iterable[Post | Event] = merge(replies, events, key=attrgetter("created_at"))
    return [question, *later]


def _with_gaps(outline: Iterable[Entry], shown: Iterable[Post]) -> list[Entry]:
    """Fill the shown posts in. An event goes where the post before it went."""
    by_id = {post.pk: post for post in shown}
    entries: list[Entry] = []
    for entry in outline:
        gap = entries[-1] if entries and isinstance(entries[-1], Gap) else None
        if not isinstance(entry, Post):
            if gap is None:
                entries.append(entry)
        elif entry.pk in by_id:
            entries.append(by_id[entry.pk])
        elif gap:
            gap.last_id = entry.pk
            gap.length += 1
        else:
            entries.append(Gap(entry.pk, entry.pk))
    return entries
