from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from issues.forms.base import ActionForm
from issues.forms.fields import PasteField
from issues.models import Colour, SpaceRole


class NewSpaceForm(ActionForm):
    name = forms.CharField(label=_("Name"))
    slug = forms.CharField(
        label=_("Short name"), help_text=_("For addresses and tools. It cannot be changed later.")
    )
    private = forms.BooleanField(label=_("Private: only its members can see it"), required=False)


class SettingsForm(ActionForm):
    name = forms.CharField(label=_("Name"))
    description = forms.CharField(label=_("Description"), required=False)
    template = PasteField(
        label=_("Template for questions"), required=False, widget=forms.Textarea({"rows": 5})
    )
    members_add_labels = forms.BooleanField(label=_("Members may make new labels"), required=False)
    private = forms.BooleanField(label=_("Private: only its members can see it"), required=False)
    publish = forms.BooleanField(label=_("Yes, show its threads to everyone"), required=False)

    def __init__(self, *args: Any, may_set_privacy: bool, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if not may_set_privacy:
            del self.fields["private"]
        # Only what this person changed is saved, so a stale page cannot make the space public.
        for field in self.fields.values():
            field.show_hidden_initial = True

    @property
    def makes_public(self) -> bool:
        return "private" in self.changed_data and not self.cleaned_data["private"]

    def clean(self) -> None:
        if self.makes_public and not self.cleaned_data["publish"]:
            self.add_error("publish", _("Everyone will see this space's threads. Tick to confirm."))

    def changes(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in self.changed_data if name != "publish"}


class MemberForm(ActionForm):
    name = forms.CharField(label=_("User name"))
    role = forms.ChoiceField(label=_("Role"), choices=SpaceRole.choices)


class LabelForm(ActionForm):
    name = forms.CharField(label=_("Label"))
    colour = forms.ChoiceField(label=_("Colour"), choices=Colour.choices)
    description = forms.CharField(label=_("Description"), required=False)
