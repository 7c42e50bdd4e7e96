"""Why two reports were matched, and how they differ, in a form that a person can check."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from kb.matching.agreement import own_subjects
from kb.matching.ordering import Result
from kb.matching.profile import CauseLike
from kb.matching.verdicts import ReasonKind, shared_codes
from kb.models import Feedback

_FIXED_IN = "fixed-in"
_COMPARED_FACTS = ("chip", "toolkit", "driver", "framework")
_QUOTING_BOTH = (
    ReasonKind.SAME_CAUSE,
    ReasonKind.SIMILAR_CAUSE,
    ReasonKind.SAME_SYMPTOM,
    ReasonKind.AMONG_WRAPPERS,
)
_WORDING: dict[str, StrOrPromise] = {
    ReasonKind.SAME_CAUSE: _("Same cause line"),
    ReasonKind.SIMILAR_CAUSE: _("Similar cause line"),
    ReasonKind.SAME_SYMPTOM: _("Same symptom, which has many causes"),
    ReasonKind.SAME_SETTING: _("The chip, versions or wording agree too"),
    ReasonKind.AMONG_WRAPPERS: _("One log holds both of these lines"),
    ReasonKind.OTHER_SUBJECT: _("It is about something else"),
    ReasonKind.SHARED_CODE: _("Same error code"),
    ReasonKind.SIMILAR_TEXT: _("Similar wording"),
    ReasonKind.SIMILAR_MEANING: _("Similar meaning"),
    ReasonKind.OTHER_CAUSE: _("Its cause line differs"),
    ReasonKind.ALSO_SEEN: _("Seen there in a reply; its question is about another failure"),
    ReasonKind.DUPLICATE: _("Found through its duplicate"),
    ReasonKind.SOLVED_ELSEWHERE: _("It solved this cause line for someone else"),
    ReasonKind.DISPUTED: _("Someone with this cause line found it different"),
    _FIXED_IN: _("Fixed in"),
    "chip-differs": _("The chip differs"),
    "toolkit-differs": _("The toolkit differs"),
    "driver-differs": _("The driver differs"),
    "framework-differs": _("The framework differs"),
    Feedback.Kind.LINKED: _("Linked by"),
    Feedback.Kind.SOLVED: _("Solved it for"),
    Feedback.Kind.TRIED: _("Tried in vain by"),
    Feedback.Kind.DIFFERENT: _("Found different by"),
}


class Reason(NamedTuple):
    kind: str
    theirs: str = ""
    yours: str = ""

    @property
    def wording(self) -> str:
        return str(_WORDING[self.kind])

    @property
    def is_comparison(self) -> bool:
        return bool(self.yours) and self.yours != self.theirs and self.kind != _FIXED_IN

    @property
    def text(self) -> str:
        parts = {"reason": self.wording, "theirs": self.theirs, "yours": self.yours}
        if self.kind == _FIXED_IN and self.yours:
            return gettext("Fixed in %(theirs)s; you run %(yours)s") % parts
        if self.is_comparison:
            return gettext("%(reason)s. There: %(theirs)s. Here: %(yours)s") % parts
        return gettext("%(reason)s: %(theirs)s") % parts if self.theirs else self.wording


def quoted_reasons(
    result: Result, mine: Sequence[CauseLike], theirs: Sequence[CauseLike]
) -> Iterator[Reason]:
    """Yield a result's reasons with the words that the two reports hold now."""
    my_cause = next((one for one in mine if one.signature == result.signature), None)
    their_cause = next((one for one in theirs if one.signature == result.target_signature), None)
    for kind in result.reasons:
        if kind in _QUOTING_BOTH and my_cause and their_cause:
            yield Reason(kind, their_cause.text, my_cause.text)
        elif kind == ReasonKind.OTHER_SUBJECT and my_cause and their_cause:
            there = own_subjects(their_cause, my_cause)
            here = own_subjects(my_cause, their_cause)
            yield Reason(kind, ", ".join(there), ", ".join(here))
        elif kind == ReasonKind.OTHER_CAUSE:
            if mine and theirs:
                yield Reason(kind, theirs[0].text, mine[0].text)
        elif kind == ReasonKind.SHARED_CODE:
            if codes := shared_codes(mine, theirs):
                yield Reason(kind, ", ".join(codes))
        elif kind == ReasonKind.DUPLICATE:
            yield Reason(kind, f"#{result.via_id}")
        else:
            yield Reason(kind)


def differences(
    yours: Mapping[str, str], theirs: Mapping[str, str], fixed_in: str
) -> Iterator[Reason]:
    """Yield how two environments differ. "CANN 8" does not differ from "CANN 8.0"."""
    for key in _COMPARED_FACTS:
        if key in yours and key in theirs:
            shorter, longer = sorted((yours[key].lower(), theirs[key].lower()), key=len)
            if not f"{longer}.".startswith(f"{shorter}."):
                yield Reason(f"{key}-differs", theirs[key], yours[key])
    if fixed_in:
        yield Reason(_FIXED_IN, fixed_in, _version_meant(fixed_in.lower(), yours))


def _version_meant(fixed_in: str, yours: Mapping[str, str]) -> str:
    """Return your version of what "driver 24.1" or "PyTorch 2.5" names. "8.1" names the toolkit."""
    if fixed_in.lstrip("v")[:1].isdigit():
        return yours.get("toolkit", "")
    for key, value in yours.items():
        if fixed_in.startswith((key, value.lower().split()[0])):
            return value
    return ""
