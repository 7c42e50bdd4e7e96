from collections.abc import Mapping

from django import template

from issues.models import Label, Thread
from issues.templatetags.design import hue_of

register = template.Library()


def undefined_label(name: str) -> Label:
    """Return a label that no maintainer has defined, in a colour that its name decides."""
    return Label(name=name, colour=hue_of(name))


@register.filter
def labels_among(thread: Thread, defined: Mapping[tuple[int, str], Label]) -> list[Label]:
    """Return a thread's labels, with their colours and descriptions."""
    return [
        defined.get((thread.space_id, name)) or undefined_label(name) for name in thread.label_names
    ]
