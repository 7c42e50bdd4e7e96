import re
from datetime import date
from typing import Any

from django import forms
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from issues.forms.base import ActionForm
from issues.forms.fields import IdsField
from kb.failures.periods import Period

_DEFAULT_DAYS = 84
EARLIEST_DAY = date(1970, 1, 1)
_LATEST_DAY = date(2200, 1, 1)
_FAILURE = re.compile(r"(?:#|\S*/failures/)?([0-9]{1,18})/?")


class PeriodForm(ActionForm):
    since = forms.DateField(
        label=_("From"), required=False, widget=forms.DateInput({"type": "date"})
    )
    until = forms.DateField(label=_("To"), required=False, widget=forms.DateInput({"type": "date"}))

    def clean(self) -> dict[str, Any]:
        for name, day in list(self.cleaned_data.items()):
            if day and not EARLIEST_DAY <= day <= _LATEST_DAY:
                self.add_error(name, _("Choose a day between 1970 and 2200."))
        if not self.errors and self.period().days < 1:
            self.add_error("since", _("The period must begin before it ends."))
        return self.cleaned_data

    def period(self) -> Period:
        """Return the chosen days. By default they are the last twelve weeks."""
        last = self.cleaned_data.get("until") or timezone.now().date()
        first = self.cleaned_data.get("since")
        return Period(first, last) if first else Period.ending(last, _DEFAULT_DAYS)

    def is_default(self) -> bool:
        return self.period() == Period.ending(timezone.now().date(), _DEFAULT_DAYS)


class DescriptionForm(ActionForm):
    title = forms.CharField(
        label=_("Title"),
        required=False,
        help_text=_("Left empty, the cause line serves. Everyone who meets this failure sees it."),
    )
    symptom = forms.BooleanField(label=_("A symptom: many faults lead to it"), required=False)
    # What the page showed, so that saving undoes nobody else's change to the other field.
    seen_title = forms.CharField(required=False, widget=forms.HiddenInput)
    seen_symptom = forms.BooleanField(required=False, widget=forms.HiddenInput)

    def changes(self) -> dict[str, Any]:
        data = self.cleaned_data
        return {
            name: data[name] for name in ("title", "symptom") if data[name] != data[f"seen_{name}"]
        }


class MergeForm(ActionForm):
    failure = forms.CharField(
        label=_("Merge another failure into this one"), help_text=_("Its number or its address.")
    )

    def clean_failure(self) -> int:
        if found := _FAILURE.fullmatch(self.cleaned_data["failure"]):
            return int(found[1])
        raise forms.ValidationError(_("Give a failure's number, such as 12."))


class SplitForm(ActionForm):
    threads = IdsField()
