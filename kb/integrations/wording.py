"""Word Dejalog's comment on an issue, from nothing but what that issue's readers may see."""

from typing import NamedTuple

from django.conf import settings
from django.utils import translation
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from issues import access
from issues.models import FixBasis, Post, Thread
from issues.transfer.records import digest
from issues.transfer.sources.repositories.repository import OWN_COMMENT_MARK
from kb.fixes.reading import Fix
from kb.integrations.quoting import in_line, quoted, quoted_log
from kb.links.freshness import State
from kb.links.matches import Match
from kb.links.panel import panel_for
from kb.matching.verdicts import ReasonKind, Verdict
from kb.models import Cause, Connection
from kb.pipeline.linking import link

# The others name people, or quote what was written here.
_PLAIN_REASONS = (
    ReasonKind.SAME_CAUSE,
    ReasonKind.SIMILAR_CAUSE,
    ReasonKind.SAME_SYMPTOM,
    ReasonKind.SAME_SETTING,
    ReasonKind.AMONG_WRAPPERS,
    ReasonKind.SHARED_CODE,
    ReasonKind.SOLVED_ELSEWHERE,
)


class Comment(NamedTuple):
    text: str
    case: Thread | None  # None in one that takes an earlier suggestion back.

    @property
    def digest(self) -> str:
        return digest(self.text)


def mark_for(thread: Thread) -> str:
    """Return what identifies the comment at the source. Nobody can write it before Dejalog has."""
    tag = salted_hmac("source reply", f"{thread.source} {thread.external_id}").hexdigest()[:20]
    return f"{OWN_COMMENT_MARK} {tag} -->"


def suggestion_for(connection: Connection, thread: Thread, *, relink: bool) -> Comment | None:
    if thread.private or thread.hidden:
        return None
    if relink:
        link(thread.pk)
    readers = access.Anyone(thread.space_id if thread.in_private_space else None)
    for match in panel_for(readers, thread, State.DONE).results:
        cause = match.cause
        is_their_own = isinstance(cause, Cause) and _is_from_source(cause.post)
        is_sure = match.verdict == Verdict.SAME and match.score >= 0
        if is_sure and cause and is_their_own and match.fix and _may_quote(match.fix, thread):
            with translation.override(connection.language):
                text = _text(connection, thread, match, match.fix, cause.text)
            return Comment(text, match.thread)
    return None


def withdrawal_for(connection: Connection, thread: Thread) -> Comment:
    with translation.override(connection.language):
        text = _("Dejalog suggested an earlier case here, and has taken that back.")
    return Comment(f"{mark_for(thread)}\n{text}", None)


def _may_quote(fix: Fix, thread: Thread) -> bool:
    case = fix.post.thread
    if case.is_public and not settings.PRIVATE_SITE:
        return True
    return case.source == thread.source and case.is_open_in_space and _is_from_source(fix.post)


def _is_from_source(post: Post) -> bool:
    return bool(post.author.imported_name or post.external_id) and not post.edited_at


def _text(connection: Connection, thread: Thread, match: Match, fix: Fix, cause: str) -> str:
    case = match.thread
    is_beside_it = case.source == thread.source and _is_from_source(fix.post)
    here = (settings.SITE_URL or connection.site_url) + fix.post.get_absolute_url()
    url = (case.source_url if is_beside_it else "") or here
    reasons = [reason.wording for reason in match.reasons if reason.kind in _PLAIN_REASONS]
    is_likely = fix.basis == FixBasis.LIKELY
    parts = [
        _("This looks like an earlier case: %(url)s") % {"url": f"<{url}>"},
        _("The line that states the cause:"),
        quoted_log(cause),
        _("This was suggested there:") if is_likely else _("This worked there:"),
        quoted(fix.excerpt),
        _("That is part of the answer. The link has all of it.") if fix.is_partial else "",
        _("Why: %(reasons)s.") % {"reasons": in_line("; ".join(reasons))} if reasons else "",
        "_" + _("Dejalog wrote this by itself, and may be wrong. It closes nothing.") + "_",
    ]
    return f"{mark_for(thread)}\n" + "\n\n".join(filter(None, parts))
