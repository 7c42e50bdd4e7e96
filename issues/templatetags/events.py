from django import template
from django.utils.translation import gettext, gettext_noop

from issues.models import Event, Priority, Status

register = template.Library()

Kind = Event.Kind
_WORDING: dict[str, str] = {
    Kind.ACCEPTED: gettext_noop("%(actor)s accepted an answer"),
    Kind.SELF_ANSWERED: gettext_noop("%(actor)s confirmed the fix that was added to the question"),
    Kind.NO_FIX: gettext_noop("%(actor)s said that no post above holds a fix"),
    Kind.REOPENED: gettext_noop("%(actor)s reopened this"),
    Kind.CORRECTED: gettext_noop("%(actor)s corrected the analysis"),
    Kind.DUPLICATE: gettext_noop("%(actor)s closed this as a duplicate of"),
    Kind.RELEASED: gettext_noop(
        "%(actor)s released %(new)s. Please try it, and say whether it fixes this"
    ),
    Kind.HIDDEN: gettext_noop("%(actor)s hid this thread"),
    Kind.RESTORED: gettext_noop("%(actor)s restored this thread"),
    f"{Kind.HIDDEN} post": gettext_noop("%(actor)s hid a reply"),
    f"{Kind.RESTORED} post": gettext_noop("%(actor)s restored a reply"),
    Kind.SPLIT_TO: gettext_noop("%(actor)s moved a reply to"),
    Kind.SPLIT_FROM: gettext_noop("%(actor)s moved this here from"),
    Kind.REFERENCED: gettext_noop("%(actor)s referred to this in"),
    Kind.PURGED: gettext_noop("%(actor)s purged a secret"),
    Kind.DETACHED: gettext_noop("%(actor)s deleted a file"),
    "title": gettext_noop("%(actor)s changed the title from “%(old)s”"),
    "status": gettext_noop("%(actor)s set the status to %(new)s"),
    "priority": gettext_noop("%(actor)s set the priority to %(new)s"),
    "assignee": gettext_noop("%(actor)s set the assignee to %(new)s"),
    "fixed_in": gettext_noop("%(actor)s set the fixed-in version to %(new)s"),
    "space": gettext_noop("%(actor)s moved this from %(old)s to %(new)s"),
    "labels": gettext_noop("%(actor)s set the labels to %(new)s"),
    "private true": gettext_noop("%(actor)s made this private"),
    "private false": gettext_noop("%(actor)s made this public"),
}
_CHOICES = {"status": dict(Status.choices), "priority": dict(Priority.choices)}


@register.filter
def event_wording(event: Event) -> str:
    exact = (
        f"{event.field} {event.new}"
        if event.field
        else f"{event.kind} post"
        if event.post_id
        else event.kind
    )
    wording = _WORDING.get(exact) or _WORDING[event.field or event.kind]
    new = _CHOICES.get(event.field, {}).get(event.new, event.new) or gettext("(none)")
    return gettext(wording) % {
        "actor": event.actor or gettext("Someone"),
        "old": event.old,
        "new": new,
    }
