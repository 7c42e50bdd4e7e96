"""Step 1: analyse each post and text file that has no stored analysis."""

from dataclasses import dataclass, replace

from django.db import transaction
from django.db.models import Sum

from issues.attachments.logs import LogText
from issues.models import Attachment, Post
from kb.analysis import Analysis, Cause
from kb.analyzer import analyzer
from kb.models import AttachmentAnalysis, PostAnalysis
from kb.pictures.reading import unread_pictures
from kb.pipeline.extracts import extract_of

_LARGE_BYTES = 5 * 1024**2
_WINDOW_BYTES = 20 * 1024**2
_MAX_CAUSES = 10


@dataclass(frozen=True)
class AnalysedLog:
    log: LogText
    analysis: Analysis
    text: str  # The post's text, or the file's extract.
    unsaved: PostAnalysis | None = None  # To be stored with the thread's other results.


def has_large_work(thread_id: int) -> bool:
    files = Attachment.objects.filter(post__thread=thread_id)
    if unread_pictures().filter(post__thread=thread_id).exists():
        return True
    unread = files.exclude(analysis__analyzer_version=analyzer().version)
    return (unread.aggregate(size=Sum("text_size"))["size"] or 0) > _LARGE_BYTES


def analyse_post(post: Post) -> AnalysedLog:
    if hasattr(post, "analysis") and post.analysis.analyzer_version == analyzer().version:
        return AnalysedLog(LogText(post), Analysis.from_json(post.analysis.analysis), post.text)
    whole = analyzer().analyze(post.text, is_reply=not post.is_question)
    analysis = replace(whole, causes=whole.likely_causes, title="")
    row = PostAnalysis(post_id=post.pk, analyzer_version=whole.version, analysis=analysis.to_json())
    return AnalysedLog(LogText(post), analysis, post.text, row)


def analyse_attachment(post: Post, attachment: Attachment) -> AnalysedLog:
    """Return a file's analysis. A new one is stored at once, since it may have taken minutes."""
    log = LogText(post, attachment)
    version = analyzer().version
    row = AttachmentAnalysis.objects.filter(attachment=attachment, analyzer_version=version).first()
    if row is None:
        row = AttachmentAnalysis(
            attachment=attachment,
            analyzer_version=version,
            analysis=_analyse_in_windows(log).to_json(),
            extract=extract_of(log),
        )
        _save_unless_replaced(row)
    return AnalysedLog(log, Analysis.from_json(row.analysis), row.extract)


@transaction.atomic
def _save_unless_replaced(row: AttachmentAnalysis) -> None:
    """Store the row, unless a purge has meanwhile rewritten the file. It would keep the secret."""
    unchanged = Attachment.objects.filter(pk=row.attachment_id, text=row.attachment.text.name)
    if unchanged.select_for_update().first():
        row.save()


def _analyse_in_windows(log: LogText) -> Analysis:
    parts = []
    causes = []
    lines_before = 0
    for window in log.blocks(_WINDOW_BYTES):
        part = analyzer().analyze(window.decode(errors="ignore"))
        parts.append(part)
        causes += [cause.shifted(lines_before) for cause in part.causes]
        lines_before += window.count(b"\n")
    if len(parts) == 1:
        return parts[0]
    distinct: dict[str, Cause] = {}
    for cause in sorted(causes, key=lambda cause: -cause.confidence):
        distinct.setdefault(cause.signature, cause)
    environment: dict[str, str] = {}
    for part in reversed(parts):
        environment |= part.environment
    members = log.members()
    return replace(
        parts[-1],
        toolchain=next((part.toolchain for part in parts if part.toolchain), None),
        environment=environment,
        causes=[cause.placed_in(members) for cause in distinct.values()][:_MAX_CAUSES],
    )
