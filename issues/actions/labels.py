"""A space's labels, and those of its threads."""

from collections.abc import Collection

from django.utils.translation import gettext as _

from issues import access, limits
from issues.errors import RefusalError
from issues.models import Colour, Label, Space, Thread, User

_DESCRIPTION_LENGTH = 200
_MAX_NAMED = 20


def add_labels(thread: Thread, names: list[str]) -> None:
    set_labels(thread, sorted({*thread.label_names, *names}))


def set_labels(thread: Thread, names: list[str]) -> None:
    if names != thread.label_names:
        thread.label_names = names
        link_labels(thread)
        thread.save(update_fields=["label_names"])


def link_labels(thread: Thread) -> None:
    """Link a thread to the labels of its space that it names, making any that are missing."""
    names = thread.label_names
    new = [Label(space_id=thread.space_id, name=name) for name in names]
    Label.objects.bulk_create(new, ignore_conflicts=True)
    thread.labels.set(Label.objects.filter(space=thread.space_id, name__in=names))


def require_known_labels(actor: User, space: Space, names: Collection[str]) -> None:
    if not names or space.members_add_labels or access.maintains(actor, space.pk):
        return
    known = list(access.visible_labels(actor, space).values_list("name", flat=True))
    if unknown := sorted(set(names).difference(known)):
        message = _(
            "Only maintainers make new labels here. Unknown: %(unknown)s. Known: %(known)s."
        )
        listed = {"unknown": ", ".join(unknown), "known": ", ".join(known[:_MAX_NAMED]) or "–"}
        raise RefusalError(message % listed, "labels")


def define_label(actor: User, space: Space, name: str, **fields: str) -> Label:
    """Offer a label to all of a space's readers, with a `colour` and a `description`."""
    access.require_maintainer(actor, space.pk)
    return store_label(space, name, **fields)


def store_label(space: Space, name: str, **fields: str) -> Label:
    names = limits.clean_labels([name])
    if not names:
        raise RefusalError(_("This may not be empty."), "name")
    if "description" in fields:
        description = fields["description"]
        fields["description"] = limits.clean_line(description, "description", _DESCRIPTION_LENGTH)
    defaults = {**fields, "is_defined": True}
    return space.labels.update_or_create(name=names[0], defaults=defaults)[0]


def withdraw_label(actor: User, space: Space, name: str) -> None:
    """Stop offering a label. Threads that have it keep it."""
    access.require_maintainer(actor, space.pk)
    named = space.labels.filter(name__in=limits.clean_labels([name]))
    named.update(is_defined=False, colour=Colour.GREY, description="")
