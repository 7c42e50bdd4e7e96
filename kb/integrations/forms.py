from django import forms
from django.conf import settings
from django.utils.translation import gettext_lazy as _

from issues.forms.base import ActionForm
from issues.models import Status
from issues.models.threads import URL_LENGTH
from kb.models import Connection


class SettingsForm(ActionForm):
    token = forms.CharField(
        label=_("Token"),
        required=False,
        max_length=1_000,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text=_("It is stored encrypted, and never shown again."),
    )
    closed_as = forms.ChoiceField(
        label=_("An issue that was closed with no reason given"),
        choices=[
            (Status.RESOLVED, _("May hold a fix")),
            (Status.CLOSED, _("Is never offered as a case")),
        ],
    )
    replies = forms.ChoiceField(label=_("New issues"), choices=Connection.Replies.choices)
    language = forms.ChoiceField(
        label=_("Language of the replies"), choices=settings.LANGUAGES, required=False
    )


class ConnectForm(SettingsForm):
    kind = forms.ChoiceField(label=_("Source"), choices=Connection.Kind.choices)
    address = forms.CharField(
        label=_("URL"),
        max_length=URL_LENGTH,
        widget=forms.TextInput({"placeholder": "https://github.com/owner/name"}),
    )
    space = forms.ChoiceField(label=_("Space"))

    field_order = ["kind", "address", "space"]


class DecisionForm(ActionForm):
    thread = forms.IntegerField(min_value=1, max_value=2**62)
    seen = forms.CharField(required=False, max_length=20)
    send = forms.BooleanField(required=False)
