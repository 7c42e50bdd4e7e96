"""The cause lines of one log. A thread lists a failure once, but each log keeps its own line."""

from issues.attachments.logs import LogText
from issues.text.terminal import without_escapes
from kb import analysis
from kb.analysis.results import CONFIDENT, TITLE_LINE
from kb.models import AttachmentAnalysis, Cause, PostAnalysis

LogCause = Cause | analysis.Cause

_FAR_COLUMN = 500
_SHOWN_CHARACTERS = 1_000


def causes_in(log: LogText) -> list[LogCause]:
    """Return a log's causes in order, one for each line. A marked line is first."""
    in_log = Cause.objects.filter(post=log.post, attachment=log.attachment)
    listed = list(in_log.exclude(line=TITLE_LINE))
    listed_lines = {cause.line for cause in listed}
    marked = [cause for cause in listed if cause.is_marked]
    found = _found_in(log)
    if marked:
        found = found[1:]  # The mark replaces the analyser's first pick.
    if not log.attachment:
        found = [one for one in found if one.confidence > CONFIDENT or one.line in listed_lines]
    by_line: dict[int, LogCause] = {}
    in_order: list[LogCause] = [*marked, *found, *listed]
    for cause in in_order:
        by_line.setdefault(cause.line, cause)
    return list(by_line.values())


def late_cause_text(log: LogText, cause: LogCause) -> str | None:
    """Return the line from the cause on, if the cause stands too far along it to be seen."""
    if cause.column <= _FAR_COLUMN:
        return None
    return "… " + without_escapes(log.line_from(cause.line, cause.column, _SHOWN_CHARACTERS))


def _found_in(log: LogText) -> list[analysis.Cause]:
    if log.attachment:
        files = AttachmentAnalysis.objects.filter(attachment=log.attachment)
        stored = files.values_list("analysis", flat=True).first()
    else:
        posts = PostAnalysis.objects.filter(post=log.post)
        stored = posts.values_list("analysis", flat=True).first()
    return analysis.Analysis.from_json(stored).likely_causes if stored else []
