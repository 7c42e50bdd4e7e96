"""What a chat message says of a thread besides its title."""

from django.utils.translation import gettext as _

from issues import access
from issues.models import Delivery, Topic
from issues.text.plain import plain_text
from issues.text.summary import shorten
from kb.fixes.reading import Fix
from kb.links.freshness import State
from kb.links.panel import Panel, panel_for
from kb.names import VERDICT_NAMES

_CAUSE_LENGTH = 200
_FIX_LENGTH = 300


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
    if panel.best and panel.best.fix:
        best = panel.best
        return [f"{VERDICT_NAMES[best.verdict]} #{best.thread.pk} · {_line(panel.best.fix)}"]
    return []


def _line(fix: Fix) -> str:
    return f"{fix.basis.label}: {_short(fix.excerpt)}"


def _short(markdown: str) -> str:
    return shorten(plain_text(markdown[: 4 * _FIX_LENGTH]), _FIX_LENGTH)
