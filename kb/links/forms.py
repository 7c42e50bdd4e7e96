from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from issues.attachments.logs import LogText
from issues.forms.base import ActionForm
from issues.forms.fields import ThreadNumberField
from issues.models import Thread
from kb.analysis.environment import MAX_VALUE_LENGTH
from kb.links.corrections import Changes, Place
from kb.links.marks import marked_line
from kb.models import Correction, Diagnosis, Feedback
from kb.names import CATEGORY_NAMES, ENVIRONMENT_NAMES


class MarkForm(forms.Form):
    post = forms.IntegerField()
    attachment = forms.IntegerField(required=False)
    line = forms.IntegerField()
    version = forms.IntegerField(required=False)


class CorrectionForm(ActionForm):
    post = forms.TypedChoiceField(label=_("The cause is in"), coerce=int)
    line = forms.IntegerField(
        label=_("On line"),
        required=False,
        min_value=1,
        help_text=_("Or click a line's number in the thread."),
    )
    category = forms.ChoiceField(
        label=_("Category"),
        required=False,
        choices=[("", _("As analysed")), *CATEGORY_NAMES.items()],
    )

    def __init__(self, thread: Thread, data: Any = None) -> None:
        correction = Correction.objects.filter(thread=thread).first() or Correction()
        diagnosis = Diagnosis.objects.filter(thread=thread).first() or Diagnosis()
        posts = list(thread.posts.filter(hidden=False).defer("text").select_related("author"))
        initial = {"post": posts[0].pk, "category": correction.category}
        # A line of an attachment is marked in the log viewer.
        if correction.post and correction.post in posts and not correction.attachment_id:
            initial["post"] = correction.post.pk
            initial["line"] = marked_line(correction, LogText(correction.post))
        super().__init__(data, initial=initial | diagnosis.environment | correction.environment)
        self.set_choices("post", [(post.pk, post.label) for post in posts])
        for key, name in ENVIRONMENT_NAMES.items():
            self.fields[key] = forms.CharField(
                label=name, required=False, max_length=MAX_VALUE_LENGTH
            )
        for field in self.fields.values():
            field.show_hidden_initial = True

    def changes(self) -> Changes:
        """Return what this person changed. The rest stays as it is now, which may be newer."""
        data = self.cleaned_data
        changed = self.changed_data
        changes = Changes(
            environment={key: data[key] for key in ENVIRONMENT_NAMES if key in changed}
        )
        if "category" in changed:
            changes["category"] = data["category"]
        if data["line"] and ("line" in changed or "post" in changed):
            changes["cause"] = Place(post=data["post"], line=data["line"])
        elif "line" in changed:
            changes["cause"] = None
        return changes


class FeedbackForm(ActionForm):
    target = ThreadNumberField(required=True)
    kind = forms.ChoiceField(choices=Feedback.Kind.choices, required=False)


class CaseForm(ActionForm):
    """The earlier case that a button in the triage preview names."""

    case = ThreadNumberField()
    duplicate_of = ThreadNumberField()
    known_issue = forms.IntegerField(required=False, min_value=0, max_value=2**63 - 1)
