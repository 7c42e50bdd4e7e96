"""What a chat message says of a thread besides its title."""

from django.utils.translation import gettext as _

from issues import access
from issues.models import Delivery, Topic
from issues.text.split import FENCE
from issues.text.summary import shorten
from kb.fixes.reading import Fix
from kb.links.freshness import State
from kb.links.panel import Panel, panel_for
from kb.matching.verdicts import Verdict
from kb.names import VERDICT_NAMES

_CAUSE_LENGTH = 200
_FIX_LENGTH = 600


def findings_for(delivery: Delivery) -> list[str]:
    """Return a line for the cause and one for the best fix that all who hear of it may see."""
    thread = delivery.thread
    if thread is None or delivery.topic == Topic.REPLIED:
        return []
    panel = panel_for(access.Anyone(delivery.webhook.space_id), thread, State.DONE)
    lines = [f"{_('Cause')}: {shorten(cause.text, _CAUSE_LENGTH)}" for cause in panel.causes[:1]]
    # After a regression, the earlier fix is what has stopped working.
    return lines if delivery.topic == Topic.REGRESSED else lines + _fix_lines(panel)


def _fix_lines(panel: Panel) -> list[str]:
    if fix := panel.fix or panel.master_fix:
        return [_line(fix)]
    if panel.known_issues:
        article = panel.known_issues[0]
        return [f"{_('Known issue')}: {_short(article.fix)}"]
    best = panel.best
    if best is None:
        return []
    case = f"{VERDICT_NAMES[best.verdict]}: #{best.thread.pk} {shorten(best.thread.title)}"
    # The fix of a case that is only related may do harm, so it is left for the page to explain.
    return [case, _line(best.fix)] if best.fix and best.verdict == Verdict.SAME else [case]


def _line(fix: Fix) -> str:
    return f"{fix.basis.label}: {_short(fix.excerpt)}" + " …" * fix.is_partial


def _short(markdown: str) -> str:
    """Keep whole lines as they were typed, since people copy commands from them."""
    lines = [line for line in markdown.splitlines() if line.strip() and not FENCE.match(line)]
    text = "\n".join(lines)
    if len(text) <= _FIX_LENGTH:
        return text
    return (text[:_FIX_LENGTH].rpartition("\n")[0] or text[:_FIX_LENGTH]) + " …"
