import re
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from issues.forms.base import ActionForm
from kb.analysis.levels import Level

_LINES = re.compile(r"L?([0-9]{1,12})(?:\s*[-–]\s*L?([0-9]{1,12}))?")


class ViewForm(ActionForm):
    """The viewer's state. It all lives in the address, so any view can be linked to."""

    lines = forms.CharField(
        label=_("Lines"), required=False, widget=forms.TextInput({"placeholder": "120-135"})
    )
    level = forms.TypedChoiceField(
        label=_("Level"),
        required=False,
        choices=[
            ("", _("All lines")),
            ("warning", _("Warnings and errors")),
            ("error", _("Errors")),
        ],
        coerce=lambda name: Level[name.upper()],
        empty_value=Level.OTHER,  # type: ignore[arg-type]
    )
    nowrap = forms.BooleanField(label=_("Do not wrap"), required=False)
    repeats = forms.BooleanField(label=_("Show repeats"), required=False)
    start = forms.IntegerField(required=False, min_value=1, max_value=10**12)
    find = forms.ChoiceField(required=False, choices=[("next", "next"), ("previous", "previous")])

    def state(self) -> dict[str, Any]:
        """Return the cleaned data, in which a wrong value counts as none."""
        empty = ViewForm({})
        empty.is_valid()
        self.is_valid()
        return empty.cleaned_data | self.cleaned_data

    def clean_lines(self) -> range:
        if not self.cleaned_data["lines"]:
            return range(0)
        if not (found := _LINES.fullmatch(self.cleaned_data["lines"])):
            raise forms.ValidationError(_("Give a line, such as 120, or a range, such as 120-135."))
        first, last = sorted((int(found[1]), int(found[2] or found[1])))
        return range(max(first, 1), last + 1)
