from collections.abc import Mapping

from django import template

from issues.models import Label, Thread

register = template.Library()


@register.filter
def labels_among(thread: Thread, defined: Mapping[tuple[int, str], Label]) -> list[Label]:
    """Return a thread's labels, with the colours and descriptions of those that have any."""
    return [defined.get((thread.space_id, name)) or Label(name=name) for name in thread.label_names]
