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
