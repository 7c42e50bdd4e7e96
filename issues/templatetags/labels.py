from collections.abc import Mapping

from django import template

from issues.models import Label, Thread
from issues.templatetags.design import hue_of

register = template.Library()


@register.filter
def labels_among(thread: Thread, defined: Mapping[tuple[int, str], Label]) -> list[Label]:
    """Return a thread's labels, with their descriptions. One with no colour is given one."""
    return [
        defined.get((thread.space_id, name)) or Label(name=name, colour=hue_of(name))
        for name in thread.label_names
    ]


@register.filter
def row_key(thread: Thread, defined: Mapping[tuple[int, str], Label]) -> str:
    """Return every value that a thread's row shows, so that a cached row cannot be stale."""
    own = [value for name, value in vars(thread).items() if not name.startswith("_")]
    people = [person.name for person in (thread.author, thread.assignee) if person]
    labels = [defined.get((thread.space_id, name)) for name in thread.label_names]
    looks = [(label.colour, label.description) for label in labels if label]
    return repr([own, people, looks])
