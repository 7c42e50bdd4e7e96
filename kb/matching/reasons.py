"""Why two reports were matched, in a form that a person can check."""

from typing import NamedTuple

from django.utils.translation import gettext_lazy as _

SAME_CAUSE = "same-cause"
SIMILAR_CAUSE = "similar-cause"
SAME_SYMPTOM = "same-symptom"
SHARED_CODE = "shared-code"
SIMILAR_TEXT = "similar-text"
OTHER_CAUSE = "other-cause"
ALSO_SEEN = "also-seen"

_WORDING = {
    SAME_CAUSE: _("Same cause line"),
    SIMILAR_CAUSE: _("Similar cause line"),
    SAME_SYMPTOM: _("Same symptom, which has many causes"),
    SHARED_CODE: _("Same error code"),
    SIMILAR_TEXT: _("Similar wording"),
    OTHER_CAUSE: _("Its cause line differs"),
    ALSO_SEEN: _("Also seen there in a reply; the accepted answer is for another failure"),
}


class Reason(NamedTuple):
    kind: str
    quote: str = ""

    @property
    def wording(self) -> str:
        return str(_WORDING[self.kind])

    @property
    def text(self) -> str:
        return f"{self.wording}: {self.quote}" if self.quote else self.wording
