"""Take out of the knowledge base what the tracker has withdrawn, deleted or purged."""

from typing import Any

from django.db.models import QuerySet

from issues.actions.moderation import PURGED, Purged, replace_in
from issues.models import Attachment, Post, Thread
from kb.links.freshness import expire_links_to
from kb.models import (
    AttachmentAnalysis,
    Cause,
    Correction,
    Diagnosis,
    Embedding,
    FailureGroup,
    Feedback,
    FoundFix,
    IndexEntry,
    KnownIssue,
    KnownIssueRevision,
    Occurrence,
    PostAnalysis,
)

_ARTICLE_FIELDS = ["title", "symptom", "cause", "fix", "affected", "fixed_in", "rule"]
_RUN_FIELDS = ["link", "version", "branch", "tests", "excerpt"]


def on_text_withdrawn(post: Post, **kwargs: Any) -> None:
    """Delete what quotes a post. The worker makes again whatever still holds."""
    PostAnalysis.objects.filter(post=post).delete()
    Cause.objects.filter(post=post).delete()
    if post.is_question and (before := post.revisions.first()):
        # The run that opened a thread holds the same lines.
        runs = Occurrence.objects.filter(thread=post.thread_id).exclude(excerpt="")
        for pk, excerpt in runs.values_list("pk", "excerpt"):
            if excerpt in before.text and excerpt not in post.text:
                runs.filter(pk=pk).update(excerpt="")


def on_text_replaced(attachment: Attachment, **kwargs: Any) -> None:
    AttachmentAnalysis.objects.filter(attachment=attachment).delete()


def on_thread_deleted(instance: Thread, **kwargs: Any) -> None:
    expire_links_to([instance.pk])


def on_secret_purged(secret: str, threads: list[Thread], **kwargs: Any) -> Purged:
    """Purge what people wrote, and delete what can be rebuilt, which may hold a cut piece of it."""
    for model in (Cause, FoundFix, Diagnosis, Embedding, IndexEntry):
        model.objects.filter(thread__in=threads).delete()
    PostAnalysis.objects.filter(post__thread__in=threads).delete()
    AttachmentAnalysis.objects.filter(attachment__post__thread__in=threads).delete()
    replace_in(Feedback.objects.all(), ["cause_text"], secret)
    with_runs = replace_in(Occurrence.objects.all(), _RUN_FIELDS, secret, "thread")
    replace_in(Occurrence.objects.all(), ["versions"], secret.casefold())
    failures = replace_in(FailureGroup.objects.all(), ["title"], secret)
    replace_in(Correction.objects.all(), ["line_text"], secret)
    articles = replace_in(KnownIssue.objects.all(), _ARTICLE_FIELDS, secret)
    revisions = _replace_in_json(KnownIssueRevision.objects.all(), "content", secret)
    _replace_in_json(Correction.objects.all(), "environment", secret)
    _replace_in_json(Occurrence.objects.exclude(environment={}), "environment", secret)
    return Purged(bool(with_runs or failures or articles or revisions), with_runs)


def _replace_in_json(rows: QuerySet[Any], field: str, secret: str) -> set[int]:
    """Purge a column of JSON objects, and return the ids of the rows that changed."""
    changed = set()
    for pk, values in rows.values_list("pk", field):
        texts = {key: value for key, value in values.items() if isinstance(value, str)}
        purged = values | {key: text.replace(secret, PURGED) for key, text in texts.items()}
        if purged != values:
            rows.filter(pk=pk).update(**{field: purged})
            changed.add(pk)
    return changed
