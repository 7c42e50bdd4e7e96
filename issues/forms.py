"""Forms only carry what was typed. The actions check it, so pages and the API refuse the same things."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from issues import limits
from issues.errors import RefusalError
from issues.text.masks import Mask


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


class PostForm(PasteForm):
    """A paste to be stored, with a tick box for each mask. `shown` names those that the author has seen."""

    masks: Sequence[tuple[Mask, bool]] = ()  # Each with whether it is ticked.
    has_unseen_secrets = False

    def clean(self) -> dict[str, Any]:
        shown, ticked = (set(self.data.getlist(name)) for name in ("shown", "mask"))  # type: ignore[attr-defined]
        with self.showing_refusals():
            found = limits.masks_in(self.cleaned_data["text"], self.cleaned_data.get("title", ""))
            self.masks = [(mask, mask.id in ticked if mask.id in shown else mask.is_secret) for mask in found]
            self.has_unseen_secrets = any(mask.is_secret and mask.id not in shown for mask in found)
        return self.cleaned_data | {"keep": shown - ticked, "hide": ticked}

    def is_ready(self) -> bool:
        return self.is_valid() and not self.has_unseen_secrets and "review" not in self.data


class AskForm(PostForm):
    title = forms.CharField(
        label=_("Title"), required=False, help_text=_("Optional. Left empty, it is chosen for you.")
    )
    labels = forms.CharField(label=_("Labels"), required=False, help_text=_("Optional. Separate them with commas."))
    private = forms.BooleanField(label=_("Private: only you and the maintainers can see it"), required=False)

    def clean_labels(self) -> list[str]:
        return re.split("[,，、]", self.cleaned_data["labels"])
