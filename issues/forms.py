"""Forms only carry what was typed. The actions check it, so pages and the API refuse the same things."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from issues.errors import RefusalError


class PasteField(forms.Field):
    widget = forms.Textarea

    def to_python(self, value: str | None) -> str:
        # Browsers send every line break as CRLF, whatever was pasted.
        return (value or "").replace("\r\n", "\n")


class ActionForm(forms.Form):
    """Shows an action's refusal beside the field at fault, and keeps what was typed."""

    status = 200

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.label_suffix = ""

    @contextmanager
    def showing_refusals(self) -> Iterator[None]:
        try:
            yield
        except RefusalError as refusal:
            self.add_error(refusal.field if refusal.field in self.fields else None, refusal.detail)
            self.status = refusal.status


class PasteForm(ActionForm):
    text = PasteField(required=False)


class AskForm(PasteForm):
    title = forms.CharField(
        label=_("Title"), required=False, help_text=_("Optional. Left empty, it is chosen for you.")
    )
    labels = forms.CharField(label=_("Labels"), required=False, help_text=_("Optional. Separate them with commas."))
    private = forms.BooleanField(label=_("Private: only you and the maintainers can see it"), required=False)

    def clean_labels(self) -> list[str]:
        return re.split("[,，、]", self.cleaned_data["labels"])
