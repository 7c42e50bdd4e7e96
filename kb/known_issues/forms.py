from collections.abc import Mapping
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from issues.forms.base import ActionForm
from issues.forms.fields import PasteField
from kb.known_issues.articles import FIELDS, EditConflictError
from kb.models import KnownIssue


class ArticleForm(ActionForm):
    title = forms.CharField(label=_("Title"))
    symptom = PasteField(label=_("Symptom"), required=False, widget=forms.Textarea({"rows": 4}))
    cause = PasteField(label=_("Cause"), required=False, widget=forms.Textarea({"rows": 3}))
    fix = PasteField(label=_("Fix"), widget=forms.Textarea({"rows": 6}))
    affected = forms.CharField(label=_("Affected versions"), required=False)
    fixed_in = forms.CharField(label=_("Fixed in"), required=False)
    rule_kind = forms.ChoiceField(label=_("Show it for"), choices=KnownIssue.RuleKind.choices)
    rule = forms.CharField(
        label=_("The line or expression"),
        strip=False,
        required=False,
        help_text=_("Leave it empty for a how-to, which people find by searching."),
    )
    published = forms.BooleanField(label=_("Published: everyone can read it"), required=False)
    space = forms.CharField(required=False)
    # The one that the editor began from.
    revision = forms.IntegerField(
        required=False, min_value=0, max_value=2**63 - 1, widget=forms.HiddenInput
    )

    def content(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in (*FIELDS, "space")}

    def show_conflict(self, conflict: EditConflictError, theirs: Mapping[str, Any]) -> None:
        self.refuse(conflict)
        message = _("Their version, which saving again replaces: %(text)s")
        for name in conflict.names:
            self.add_error(name, message % {"text": theirs[name]})
