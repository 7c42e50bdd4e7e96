"""The asker or a maintainer overrules the analyser."""

from collections.abc import Mapping
from typing import NotRequired, TypedDict, Unpack

from django.db import transaction
from django.forms import model_to_dict
from django.utils.translation import gettext as _

from issues import access, limits
from issues.actions.jobs import locked
from issues.actions.timeline import record_event
from issues.attachments.logs import LogText
from issues.errors import ConflictError, RefusalError
from issues.models import Event, Thread, User
from kb.analysis.environment import MAX_VALUE_LENGTH
from kb.analysis.results import ENVIRONMENT_KEYS
from kb.links.marks import explain, remembered
from kb.models import Correction


class Place(TypedDict):
    post: int
    line: int
    attachment: NotRequired[int | None]
    version: NotRequired[int | None]  # Of the post, as the page showed it.


class Changes(TypedDict, total=False):
    """A missing key is left as it is, and None hands it back to the analyser."""

    cause: Place | None
    category: str | None
    environment: Mapping[str, str | None]


def correct(actor: User, thread: Thread, **changes: Unpack[Changes]) -> None:
    access.require_can_manage(actor, thread)
    place = changes.get("cause")
    mark = _checked_mark(thread, place) if place else Correction()
    environment = _checked_environment(changes.get("environment", {}))
    with transaction.atomic():
        thread = locked(thread)
        correction = Correction.objects.filter(thread=thread).first() or Correction(thread=thread)
        before = model_to_dict(correction)
        if "cause" in changes:
            correction.post = mark.post
            correction.attachment = mark.attachment
            correction.line = mark.line
            correction.line_text = mark.line_text
        if "category" in changes:
            correction.category = changes["category"] or ""
        merged = correction.environment | environment
        correction.environment = {key: value for key, value in merged.items() if value is not None}
        if model_to_dict(correction) != before:
            correction.save()
            record_event(thread, Event.Kind.CORRECTED, actor, post=mark.post)


def _checked_mark(thread: Thread, place: Place) -> Correction:
    """Return an unsaved correction that marks the place."""
    log = _log_at(thread, place)
    number = place["line"]
    if not 1 <= number <= log.line_count:
        message = _("That text has lines 1 to %(last)d.") % {"last": log.line_count}
        raise RefusalError(message, "cause")
    if explain(log, number) is None:
        raise RefusalError(_("Line %(line)d is blank.") % {"line": number}, "cause")
    line_text = remembered(log.stretch(number, number))
    return Correction(post=log.post, attachment=log.attachment, line=number, line_text=line_text)


def _log_at(thread: Thread, place: Place) -> LogText:
    post = thread.posts.filter(pk=place["post"], hidden=False).first()
    if post is None:
        raise RefusalError(_("This thread has no such post."), "cause")
    if attachment_id := place.get("attachment"):
        attachment = post.attachments.filter(pk=attachment_id).exclude(text="").first()
        if attachment is None:
            raise RefusalError(_("There is no such file, or it is private."), "cause")
        return LogText(post, attachment)
    if place.get("version") not in (None, post.version):
        message = _("The post has been edited since your page was loaded. Choose the line again.")
        raise ConflictError(message, "cause")
    return LogText(post)


def _checked_environment(environment: Mapping[str, str | None]) -> dict[str, str | None]:
    if not environment.keys() <= set(ENVIRONMENT_KEYS):
        message = _("Use these keys: %(keys)s.") % {"keys": ", ".join(ENVIRONMENT_KEYS)}
        raise RefusalError(message, "environment")
    return {
        key: value and limits.clean_line(value, "environment", MAX_VALUE_LENGTH)
        for key, value in environment.items()
    }
