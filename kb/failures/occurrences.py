"""Post a job's whole log under its first cause. A job that fails every night makes one thread."""

from collections.abc import Collection
from dataclasses import dataclass
from io import BytesIO

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from issues import access, limits
from issues.actions import attachments, subscriptions
from issues.actions.drafts import Draft, prepare_draft
from issues.actions.threads import open_thread
from issues.duplicates import master_ids
from issues.locks import lock_until_commit
from issues.models import Attachment, Space, Thread, User
from issues.models.threads import OPEN_IN_SPACE, URL_LENGTH
from issues.text.masks import Masker
from kb.access import visible_runs
from kb.analysis.results import CONFIDENT
from kb.analysis.signature import signature_of
from kb.analysis.test_runs.folding import identity_of
from kb.analyzer import analyzer
from kb.links.also_open import MAY_BE_UNSOLVED
from kb.matching.agreement import failure_key
from kb.models import FailureKey, Member, Occurrence

_SIGNED_END_LENGTH = 2_000


@dataclass(frozen=True)
class Reported:
    thread: Thread
    opened: bool
    occurrences: int


@dataclass(frozen=True)
class Run:
    """A failed run, ready to be recorded."""

    draft: Draft
    signature: str
    is_specific: bool
    private: bool
    link: str
    space: Space


def prepare_run(
    reporter: User,
    text: str,
    *,
    title: str,
    labels: Collection[str],
    private: bool,
    link: str,
    space: str | None,
) -> Run:
    """Analyse and mask a log. This is slow, so it is done before any transaction begins."""
    place = access.space_to_post_in(reporter, space)
    link = limits.clean_line(link, "link", URL_LENGTH)
    cause = next(iter(analyzer().analyze(text, mask=True).causes), None)
    data = text.encode()
    if len(data) <= settings.MAX_POST_BYTES:
        draft = prepare_draft(reporter, text, title=title, labels=labels)
    else:
        log = attachments.upload(reporter, BytesIO(data), "job.log")
        masker = Masker(text)
        title = limits.clean_title(title, masker)
        labels = limits.clean_labels(labels, masker)
        draft = prepare_draft(reporter, "", title=title, labels=labels, attachments=[log.pk])
    return Run(
        draft=draft,
        signature=identity_of(cause) if cause else signature_of(title + text[-_SIGNED_END_LENGTH:]),
        is_specific=bool(cause and failure_key(cause) and cause.confidence > CONFIDENT),
        private=private,
        link=link,
        space=place,
    )


@transaction.atomic
def record_run(run: Run) -> Reported:
    """Count the run on the open thread with its failure, or open one."""
    reporter = run.draft.author
    wait_for_others_with(run.signature)
    joined = _open_thread_with(run)
    if joined:
        Attachment.objects.filter(pk__in=run.draft.attachments).delete()
    thread = joined or open_thread(run.draft, private=run.private, space=run.space.slug)
    count_on(thread, Occurrence(reporter=reporter, signature=run.signature, link=run.link))
    return Reported(thread, not joined, visible_runs(reporter).filter(thread=thread).count())


def wait_for_others_with(signature: str) -> None:
    """Take turns, since the jobs of one matrix fail together."""
    lock_until_commit(int(signature[:15], 16))


def count_on(thread: Thread, run: Occurrence) -> None:
    """Store a run. It moves up a thread that waits for a fix, unless that would give it away."""
    run.thread = thread
    run.save()
    if not thread.is_unsolved or (run.private and thread.is_open_in_space):
        return
    thread.updated_at = timezone.now()
    thread.save(update_fields=["updated_at"])
    is_new_here = not thread.subscriptions.filter(user=run.reporter).exists()
    if is_new_here and run.reporter != thread.author:
        subscriptions.subscribe(run.reporter, thread, affected=True)


def _open_thread_with(run: Run) -> Thread | None:
    """Return the oldest unsolved thread of its space that a run may join.

    A vague or doubtful cause joins only what the same account reported. A private run joins only
    that account's private threads.
    """
    reporter = run.draft.author
    runs = visible_runs(reporter).filter(signature=run.signature)
    if run.is_specific:
        failure = FailureKey.objects.filter(signature=run.signature).values("failure")
        members = Member.objects.filter(failure__in=failure)
        # The worker may have yet to group a thread, but a maintainer may have split one off.
        unplaced = runs.exclude(thread__member__is_placed=True)
        has_failure = unplaced.values("thread").union(members.values("thread"))
    else:
        has_failure = runs.filter(reporter=reporter).values("thread")
    unsolved = access.visible_to(reporter).filter(MAY_BE_UNSOLVED, space=run.space)
    ids = unsolved.filter(pk__in=has_failure).values_list("pk", flat=True)
    masters = Thread.objects.filter(pk__in=master_ids(ids, unsolved).values())
    if run.private:
        return masters.filter(private=True, hidden=False, author=reporter).order_by("pk").first()
    return masters.filter(OPEN_IN_SPACE).order_by("pk").first()
