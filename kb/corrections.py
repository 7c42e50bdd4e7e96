"""The asker or a maintainer overrules the analyser."""

from collections.abc import Mapping
from typing import TypedDict, Unpack

from django.db import transaction
from django.utils.translation import gettext as _

from issues import access, limits
from issues.actions.changes import locked
from issues.actions.threads import record_event
from issues.errors import RefusalError
from issues.models import Event, Post, Thread, User
from kb.analysis import Cause
from kb.analysis.environment import LONGEST_VALUE
from kb.analysis.results import ENVIRONMENT_KEYS
from kb.models import Correction
from kb.site.analyzer import analyzer

_REMEMBERED_LENGTH = 500


class Place(TypedDict):
    post: int
    line: int


class Changes(TypedDict, total=False):
    """A missing key is left as it is, and None hands it back to the analyser."""

    cause: Place | None
    category: str | None
    environment: Mapping[str, str | None]


def correct(actor: User, thread: Thread, **changes: Unpack[Changes]) -> None:
    access.require_say(actor, thread)
    place = changes.get("cause")
    marked = _checked_place(thread, place) if place else (None, None, "")
    environment = _checked_environment(changes.get("environment", {}))
    with transaction.atomic():
        thread = locked(thread)
        correction = Correction.objects.filter(thread=thread).first() or Correction(thread=thread)
        before = _content(correction)
        if "cause" in changes:
            correction.post, correction.line, correction.line_text = marked
        if "category" in changes:
            correction.category = changes["category"] or ""
        merged = correction.environment | environment
        correction.environment = {key: value for key, value in merged.items() if value is not None}
        if _content(correction) != before:
            correction.save()
            record_event(thread, Event.Kind.CORRECTED, actor, post=marked[0])


def marked_cause(correction: Correction, post: Post) -> Cause | None:
    """The marked line as the analyser describes it, wherever in the post it now stands."""
    numbers = [number for number, line in enumerate(post.text.split("\n"), 1) if _key(line) == correction.line_text]
    if not numbers:
        return None
    return analyzer().explain(post.text, correction.line if correction.line in numbers else numbers[0])


def _key(line: str) -> str:
    return line.strip()[:_REMEMBERED_LENGTH]


def _content(correction: Correction) -> tuple[object, ...]:
    return correction.post_id, correction.line, correction.line_text, correction.category, correction.environment


def _checked_place(thread: Thread, place: Place) -> tuple[Post, int, str]:
    post, number = thread.posts.filter(pk=place["post"]).first(), place["line"]
    if post is None:
        raise RefusalError(_("This thread has no such post."), "cause")
    lines = post.text.split("\n")
    if not 1 <= number <= len(lines):
        raise RefusalError(_("That post has lines 1 to %(last)d.") % {"last": len(lines)}, "cause")
    if analyzer().explain(post.text, number) is None:
        raise RefusalError(_("Line %(line)d is blank.") % {"line": number}, "cause")
    return post, number, _key(lines[number - 1])


def _checked_environment(environment: Mapping[str, str | None]) -> dict[str, str | None]:
    if not environment.keys() <= set(ENVIRONMENT_KEYS):
        raise RefusalError(_("Use these keys: %(keys)s.") % {"keys": ", ".join(ENVIRONMENT_KEYS)}, "environment")
    return {key: value and limits.clean_line(value, "environment", LONGEST_VALUE) for key, value in environment.items()}
