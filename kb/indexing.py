"""Read a thread and store what it holds. Reading is slow and takes no lock; storing is quick and does."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace

from django.db import transaction

from issues.actions import changes
from issues.actions.threads import replace_provisional_title
from issues.attachments.logs import LogText
from issues.models import Attachment, Post, Thread
from issues.models.threads import ThreadQuerySet
from kb.analysis import Analysis, Category, Cause
from kb.analysis.overview import proposed_title
from kb.analysis.results import CONFIDENT
from kb.analysis.signature import signature_of
from kb.corrections import marked_cause
from kb.digests import digest_of
from kb.matching import index, terms
from kb.matching.profile import Profile, Report, profile_of
from kb.models import Correction, Diagnosis, Failure
from kb.site.analyzer import analyzer

_MOST_FAILURES = 20

Found = tuple[LogText, Cause]


@dataclass(frozen=True)
class Reading:
    thread: Thread
    diagnosis: Diagnosis
    failures: list[Found]
    report: Report
    profile: Profile
    searchable: set[int]

    def is_asked_about(self, log: LogText) -> bool:
        """A reply stands in for the question if it holds the first log, or the line that a person marked."""
        return log.post.is_question or log.post == self.failures[0][0].post

    def rows(self) -> Iterator[Failure]:
        for rank, (log, cause) in enumerate(self.failures):
            place = {"thread": self.thread, "post": log.post, "attachment": log.attachment}
            yield Failure(**place, rank=rank, is_asked_about=self.is_asked_about(log), **asdict(cause))


def read(thread: Thread) -> Reading:
    posts = list(thread.posts.filter(hidden=False).prefetch_related("attachments"))
    logs = [
        LogText(post, file)
        for post in posts
        for file in [None, *post.attachments.all()]
        if file is None or file.kind == Attachment.Kind.LOG
    ]
    names = [file.name for post in posts for file in post.attachments.all()]
    return reading_of(thread, logs, Correction.objects.filter(thread=thread).first(), names)


def reading_of(thread: Thread, logs: list[LogText], correction: Correction | None, file_names: list[str]) -> Reading:
    correction, question = correction or Correction(), logs[0].post
    analyses, texts = {}, {}
    for log in logs:
        analyses[log], texts[log] = digest_of(log) if log.attachment else _read_post(log.post)
    failures = _failures(analyses, correction)
    causes = [cause for _log, cause in failures]
    if thread.title_is_provisional:
        own = [cause for log, cause in failures if log.post.author_id == thread.author_id]
        replace_provisional_title(thread, proposed_title(question.text, own))
    # Other people's replies describe other machines.
    askers = [analysis for log, analysis in reversed(analyses.items()) if log.post.author_id == thread.author_id]
    environment = {key: value for found in askers for key, value in found.environment.items()} | correction.environment
    diagnosis = Diagnosis(
        thread=thread,
        revision=thread.revision,
        analyzer_version=analyzer().version,
        toolchain=next((found.toolchain for found in analyses.values() if found.toolchain), ""),
        category=correction.category or (causes[0].category if causes else Category.OTHER),
        environment={key: value for key, value in environment.items() if value},
        is_cut_off=analyses[failures[0][0] if failures else logs[0]].is_cut_off,
    )
    asked = "\n".join(text for log, text in texts.items() if log.post.is_question)
    report = Report(thread.title, asked, causes, thread.created_at)
    searchable = terms.search_terms([thread.title, *file_names, *texts.values()])
    return Reading(thread, diagnosis, failures, report, profile_of(report), searchable)


@transaction.atomic
def store(reading: Reading) -> bool:
    """Does nothing if the thread has changed since it was read: that change has a reading of its own to come."""
    thread = reading.thread
    if changes.locked(thread).revision > thread.revision:
        return False
    if stored := Diagnosis.objects.filter(thread=thread).first():
        reading.diagnosis.announced = stored.announced
        thread.failures.all().delete()
        for opinion in thread.opinions.exclude(cause_text=""):
            thread.opinions.filter(pk=opinion.pk).update(signature=signature_of(opinion.cause_text))
    reading.diagnosis.save(force_insert=stored is None)
    Failure.objects.bulk_create(reading.rows())
    index.store(thread, reading.profile, reading.searchable)
    return True


def refresh(thread: Thread) -> None:
    """Analyse and index a thread on the spot. Its links are made when it is next viewed."""
    reading = read(thread)
    with transaction.atomic():
        if store(reading):
            changes.settle(thread)


def outdated_threads() -> ThreadQuerySet:
    return Thread.objects.exclude(diagnosis__analyzer_version=analyzer().version)


def _read_post(post: Post) -> tuple[Analysis, str]:
    return analyzer().analyze(post.text), post.text


def _failures(analyses: dict[LogText, Analysis], correction: Correction) -> list[Found]:
    leading, found = [], []
    for log, analysis in analyses.items():
        causes = analysis.failures
        if marked := marked_cause(correction, log):
            leading, causes = [(log, marked)], causes[1:]
        found += [(log, cause) for cause in causes if log.post.is_question or cause.confidence > CONFIDENT]
    # A guess made from the question's prose gives way to a clear failure in the log attached to it.
    is_attached = any(log.attachment and log.post.is_question and cause.confidence > CONFIDENT for log, cause in found)
    distinct: dict[str, Found] = {}
    for log, cause in leading + [pair for pair in found if pair[1].confidence > CONFIDENT or not is_attached]:
        if not distinct and correction.category:
            cause = replace(cause, category=correction.category)
        distinct.setdefault(cause.signature, (log, cause))
    return list(distinct.values())[:_MOST_FAILURES]
