"""Forms that change the fields of one thread, or of many.

They ask two things that the API does not: the version of a pending fix, and whether a thread is
really to be closed as a duplicate of one that its asker cannot see.
"""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.utils.datastructures import MultiValueDict
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from issues import access
from issues.actions.placing import would_show_more
from issues.duplicates import master_of
from issues.forms.base import ActionForm
from issues.forms.fields import IdsField, LabelsField, ThreadNumberField
from issues.models import Priority, Status, Thread, User
from issues.models.threads import UNSOLVED

Choices = list[tuple[str, StrOrPromise]]

NEEDS_VERSION = _("Say which version will hold the fix. People are told when that one is released.")
# A thread becomes a duplicate by being given a master.
SETTABLE_STATUSES: Choices = [choice for choice in Status.choices if choice[0] != Status.DUPLICATE]

# The fields that change in place on a thread's page, each with those that it may need.
FIELDS_IN_PLACE = {
    "status": ("status", "fixed_in", "duplicate_of", "close_anyway"),
    "assignee": ("assignee",),
    "priority": ("priority",),
    "labels": ("labels",),
    "fixed_in": ("fixed_in",),
    "space": ("space", "show_anyway"),
}

_NOBODY = "-"  # An empty choice means "unchanged".
_UNCHANGED: Choices = [("", _("Unchanged"))]


class _ChangesForm(ActionForm):
    close_anyway = forms.BooleanField(label=_("Close it anyway"), required=False)

    asks_to_confirm = False

    def __init__(self, actor: User, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.actor = actor

    def check_master(self, threads: Sequence[Thread]) -> None:
        visible = access.visible_to(self.actor)
        named = visible.filter(pk=self.cleaned_data.get("duplicate_of") or 0).first()
        if named is None or self.cleaned_data["close_anyway"]:
            return
        master = master_of(named, visible)
        stranded = [
            f"#{thread.pk}"
            for thread in threads
            if thread.author.is_active and not access.can_see(thread.author, master)
        ]
        if stranded:
            message = gettext(
                "The asker of %(threads)s cannot see #%(master)d, and would never get its answer."
            )
            self.add_error(None, message % {"threads": ", ".join(stranded), "master": master.pk})
            self.asks_to_confirm = True


class ThreadForm(_ChangesForm):
    title = forms.CharField(label=_("Title"))
    status = forms.ChoiceField(label=_("Status"))
    assignee = forms.ChoiceField(label=_("Assignee"))
    priority = forms.ChoiceField(label=_("Priority"), choices=Priority.choices)
    fixed_in = forms.CharField(
        label=_("Fixed in"), required=False, help_text=_("A version, released or still to come.")
    )
    labels = LabelsField(label=_("Labels"), help_text=_("Optional. Separate them with commas."))
    duplicate_of = ThreadNumberField(
        label=_("Close as a duplicate of"), help_text=_("A thread's number or URL.")
    )
    space = forms.ChoiceField(label=_("Space"))
    shared_with = LabelsField(
        label=_("Also shared with"), help_text=_("User names, separated by commas.")
    )
    show_anyway = forms.BooleanField(label=_("Move it anyway"), required=False)
    reason = forms.CharField(
        label=_("Reason"), required=False, help_text=_("Optional. Shown in the timeline.")
    )
    private = forms.BooleanField(
        label=_("Private: only the asker and the maintainers can see it"), required=False
    )

    def __init__(self, actor: User, thread: Thread, data: Any = None) -> None:
        initial = {
            "title": thread.title,
            "status": thread.status,
            "assignee": thread.assignee.name if thread.assignee else _NOBODY,
            "priority": thread.priority,
            "fixed_in": thread.fixed_in,
            "labels": ", ".join(thread.label_names),
            "private": thread.private,
            "space": thread.space.slug,
            "shared_with": ", ".join(sorted(one.username for one in thread.shared_with.all())),
        }
        super().__init__(actor, data, initial=initial)
        self.thread = thread
        self.set_choices("assignee", _assignees([thread.space_id], thread.assignee))
        self.set_choices("status", _statuses(actor, thread))
        spaces = dict.fromkeys([*access.visible_spaces(actor), thread.space])
        self.set_choices("space", [(space.slug, space.name) for space in spaces])
        for name in ("assignee", "priority", "fixed_in", "private", "space", "shared_with"):
            if not access.may_set(actor, thread, name, not thread.private):
                del self.fields[name]
        if len(spaces) == 1:
            self.fields.pop("space", None)
        if thread.is_public:
            self.fields.pop("shared_with", None)
        # Only what this person changed is saved, so they cannot undo what another did meanwhile.
        for field in self.fields.values():
            field.show_hidden_initial = True

    def keep_only(self, names: Sequence[str]) -> None:
        self.fields = {name: field for name, field in self.fields.items() if name in names}

    def clean(self) -> None:
        self.check_master([self.thread])
        self._check_move()
        changes = {name: self.cleaned_data.get(name) for name in self.changed_data}
        is_pending = changes.get("status", self.thread.status) == Status.FIX_PENDING
        has_version = changes.get("fixed_in", self.thread.fixed_in)
        if is_pending and not has_version and changes.keys() & {"status", "fixed_in"}:
            self.add_error("fixed_in" if "fixed_in" in self.fields else None, NEEDS_VERSION)

    def _check_move(self) -> None:
        slug = self.cleaned_data.get("space") if "space" in self.changed_data else None
        space = access.visible_spaces(self.actor).filter(slug=slug or "").first()
        if space and not self.cleaned_data["show_anyway"] and would_show_more(self.thread, space):
            message = gettext(
                "In %(space)s, more people will see this thread or its internal notes."
            )
            self.add_error("show_anyway", message % {"space": space.name})

    def _before_and_after(self, name: str) -> tuple[set[str], set[str]]:
        before = self.fields[name].clean(self.data.get(f"initial-{name}"))
        return _names(before), _names(self.cleaned_data[name])

    def changes(self) -> dict[str, Any]:
        changes = {name: self.cleaned_data[name] for name in self.changed_data}
        changes.pop("close_anyway", None)
        changes.pop("show_anyway", None)
        if changes.pop("shared_with", None) is not None:
            before, after = self._before_and_after("shared_with")
            changes["share_with"] = after - before
            changes["stop_sharing_with"] = before - after
        if changes.get("duplicate_of") is None:
            changes.pop("duplicate_of", None)
        if changes.pop("labels", None) is not None:
            before, after = self._before_and_after("labels")
            changes["add_labels"] = after - before
            changes["remove_labels"] = before - after
        if seen_status := self.data.get("seen_status"):
            changes["seen_statuses"] = [seen_status]
        return _with_assignee(changes)


class BulkForm(_ChangesForm):
    threads = IdsField()
    status = forms.ChoiceField(
        label=_("Status"), required=False, choices=_UNCHANGED + SETTABLE_STATUSES
    )
    assignee = forms.ChoiceField(label=_("Assignee"), required=False)
    priority = forms.ChoiceField(
        label=_("Priority"), required=False, choices=_UNCHANGED + Priority.choices
    )
    fixed_in = forms.CharField(label=_("Fixed in"), required=False)
    add_labels = LabelsField(label=_("Add labels"))
    duplicate_of = ThreadNumberField(
        label=_("Duplicate of"), widget=forms.TextInput({"placeholder": "#"})
    )

    _CHANGEABLE = ("status", "assignee", "priority", "fixed_in", "add_labels", "duplicate_of")

    def __init__(self, actor: User, data: Any = None) -> None:
        if data and "take" in data:
            # "Assign to me" does that alone, whatever is left in the other fields.
            chosen = data.getlist("threads")
            data = MultiValueDict({"threads": chosen, "assignee": [actor.username]})
        super().__init__(actor, data)
        maintained = [
            one.pk for one in access.visible_spaces(actor) if access.maintains(actor, one.pk)
        ]
        self.seen_statuses = data.getlist("seen_status") if data else []
        self.set_choices("assignee", _UNCHANGED + _assignees(maintained))

    def clean(self) -> None:
        chosen = access.visible_to(self.actor).filter(pk__in=self.cleaned_data["threads"])
        self.check_master(list(chosen.select_related("author").order_by("pk")))
        is_pending = self.cleaned_data.get("status") == Status.FIX_PENDING
        if is_pending and not self.cleaned_data.get("fixed_in") and chosen.filter(fixed_in=""):
            self.add_error("fixed_in", NEEDS_VERSION)

    def changes(self) -> dict[str, Any]:
        given = self.cleaned_data
        changes = {name: given[name] for name in self._CHANGEABLE if given[name]}
        seen_statuses = self.seen_statuses or UNSOLVED
        return _with_assignee(changes) | {"seen_statuses": seen_statuses}


def editable_fields(viewer: access.Viewer, thread: Thread) -> list[str]:
    if not (isinstance(viewer, User) and access.can_manage(viewer, thread)):
        return []
    # Whoever manages a thread may open it, so that value tells whether they have any status to set.
    return [name for name in FIELDS_IN_PLACE if access.may_set(viewer, thread, name, Status.OPEN)]


def _assignees(space_ids: Sequence[int], current: User | None = None) -> Choices:
    people = [*access.maintainers_of(*space_ids), current]
    names = dict.fromkeys(person.name for person in people if person)
    return [(_NOBODY, _("Nobody")), *((name, name) for name in names)]


def _statuses(actor: User, thread: Thread) -> Choices:
    allowed = [
        status
        for status, _label in SETTABLE_STATUSES
        if access.may_set(actor, thread, "status", status)
    ]
    return [choice for choice in Status.choices if choice[0] in (thread.status, *allowed)]


def _names(labels: list[str]) -> set[str]:
    return {label.strip().lower() for label in labels}


def _with_assignee(changes: dict[str, Any]) -> dict[str, Any]:
    return changes | {"assignee": None} if changes.get("assignee") == _NOBODY else changes
