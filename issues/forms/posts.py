"""Forms for looking up, asking, replying and editing."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from issues import limits
from issues.access import Viewer
from issues.forms.base import ActionForm
from issues.forms.fields import IdsField, LabelsField, PasteField
from issues.forms.triage import NEEDS_VERSION, SETTABLE_STATUSES
from issues.models import Attachment, Status, Thread
from issues.text.masks import Mask, secret_ids


class PasteForm(ActionForm):
    text = PasteField(required=False)


class PostForm(PasteForm):
    """A paste to be stored, with a tick box for each mask that the author has been `shown`."""

    attachments = IdsField()

    masks: Sequence[tuple[Mask, bool]] = ()  # Each with whether it is ticked.
    has_unseen_secrets = False

    def __init__(
        self, *args: Any, uploader: Viewer | None = None, stored_text: str = "", **kwargs: Any
    ) -> None:
        """Take the text of a post being edited, whose secrets were kept and so start unticked."""
        super().__init__(*args, **kwargs)
        self.kept_before = secret_ids(stored_text)
        if not self.is_bound and self.kept_before:
            self.masks = [(mask, False) for mask in limits.masks_in(stored_text)]
        self.uploader_id = uploader.pk if uploader else None

    def uploads(self) -> Sequence[Attachment]:
        ids = self.cleaned_data.get("attachments") if self.is_bound and self.uploader_id else None
        return (
            list(Attachment.objects.filter(pk__in=ids, uploader=self.uploader_id, post=None))
            if ids
            else []
        )

    def clean(self) -> dict[str, Any]:
        shown, ticked = (set(self.data.getlist(name)) for name in ("shown", "mask"))  # type: ignore[attr-defined]
        with self.showing_refusals():
            fields = self.cleaned_data
            found = limits.masks_in(
                fields["text"], fields.get("title", ""), fields.get("labels", ())
            )
            unseen = {mask.id for mask in found if mask.is_secret} - shown - self.kept_before
            self.masks = [(mask, mask.id in ticked or mask.id in unseen) for mask in found]
            self.has_unseen_secrets = bool(unseen)
        return self.cleaned_data | {"keep": shown - ticked, "hide": ticked}

    def masked_text(self) -> str:
        """Return the text as it would be stored, for a preview."""
        fields = self.cleaned_data
        masker = limits.masker_for(
            [fields["text"]], [fields.get("title", "")], keep=fields["keep"], hide=fields["hide"]
        )
        return limits.clean_post(fields["text"], masker)

    @property
    def is_unsent(self) -> bool:
        """Whether it was sent by someone who is not signed in, as happens when a session ends."""
        return self.is_bound and not self.uploader_id and "review" not in self.data

    def is_ready(self) -> bool:
        return self.is_valid() and not self.has_unseen_secrets and "review" not in self.data


class AskForm(PostForm):
    title = forms.CharField(
        label=_("Title"), required=False, help_text=_("Optional. Left empty, it is chosen for you.")
    )
    labels = LabelsField(label=_("Labels"), help_text=_("Optional. Separate them with commas."))
    space = forms.CharField(required=False)
    private = forms.BooleanField(
        label=_("Private: only you and the maintainers can see it"), required=False
    )


class ReplyForm(PostForm):
    internal = forms.BooleanField(label=_("Internal note"), required=False)
    status = forms.ChoiceField(
        label=_("Then set the status"),
        required=False,
        choices=[("", _("Keep the status")), *SETTABLE_STATUSES],
    )
    fixed_in = forms.CharField(
        label=_("Fixed in"), required=False, widget=forms.TextInput({"placeholder": _("Version")})
    )

    def __init__(self, *args: Any, thread: Thread, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.thread = thread

    def clean(self) -> dict[str, Any]:
        is_pending = self.cleaned_data.get("status") == Status.FIX_PENDING
        if is_pending and not (self.cleaned_data.get("fixed_in") or self.thread.fixed_in):
            self.add_error("fixed_in", NEEDS_VERSION)
        return super().clean()

    def pop_changes(self) -> dict[str, Any]:
        """Take the changes to the thread out of the cleaned data, which leaves the reply."""
        changes = {name: self.cleaned_data.pop(name) for name in ("status", "fixed_in")}
        return {name: value for name, value in changes.items() if value}


class EditForm(PostForm):
    version = forms.IntegerField()
