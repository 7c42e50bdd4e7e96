from django import forms
from django.utils.translation import gettext_lazy as _

from issues.forms.base import ActionForm
from issues.models import Role


class TokenForm(ActionForm):
    name = forms.CharField(label=_("What is it for?"), required=False)
    days = forms.IntegerField(
        label=_("Days until it expires"), required=False, help_text=_("Left empty, it lasts.")
    )
    read_only = forms.BooleanField(label=_("Read only"), required=False)
    space = forms.CharField(required=False)


class LinkForm(ActionForm):
    person = forms.IntegerField(min_value=0, max_value=2**63 - 1)
    account = forms.CharField()


class RoleForm(ActionForm):
    role = forms.ChoiceField(label=_("Role"), choices=Role.choices)
