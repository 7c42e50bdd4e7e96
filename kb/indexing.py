"""Read a thread and store what it holds. Reading is slow and takes no lock; storing is quick and does."""

from dataclasses import asdict, dataclass, replace

from django.db import transaction

from issues.actions import changes
from issues.actions.threads import replace_provisional_title
from issues.models import Post, Thread
from issues.models.threads import ThreadQuerySet
from kb.analysis import Analysis, Category, Cause
from kb.analysis.overview import proposed_title
from kb.analysis.results import CONFIDENT
from kb.analysis.signature import signature_of
from kb.corrections import marked_cause
from kb.matching import index, terms
from kb.matching.profile import Profile, Report, profile_of
from kb.models import Correction, Diagnosis, Failure
from kb.site.analyzer import analyzer

_MOST_FAILURES = 20


@dataclass(frozen=True)
class Reading:
    thread: Thread
    diagnosis: Diagnosis
    failures: list[tuple[Post, Cause]]
    report: Report
    profile: Profile
    searchable: set[int]

    def is_asked_about(self, post: Post) -> bool:
        """A reply stands in for the question if it holds the first log, or the line that a person marked."""
        return post.is_question or post == self.failures[0][0]


def read(thread: Thread) -> Reading:
    analyses = {post: analyzer().analyze(post.text) for post in thread.posts.all()}
    question = next(iter(analyses))
    correction = Correction.objects.filter(thread=thread).first() or Correction(thread=thread)
    failures = _failures(analyses, correction)
    causes = [cause for _post, cause in failures]
    if thread.title_is_provisional:
        replace_provisional_title(thread, proposed_title(question.text, causes))
    # Other people's replies describe other machines.
    askers = [analysis for post, analysis in reversed(analyses.items()) if post.author_id == thread.author_id]
    environment = {key: value for found in askers for key, value in found.environment.items()} | correction.environment
    diagnosis = Diagnosis(
        thread=thread,
        revision=thread.revision,
        analyzer_version=analyzer().version,
        toolchain=next((found.toolchain for found in analyses.values() if found.toolchain), ""),
        category=correction.category or (causes[0].category if causes else Category.OTHER),
        environment={key: value for key, value in environment.items() if value},
        is_cut_off=analyses[failures[0][0] if failures else question].is_cut_off,
    )
    report = Report(thread.title, question.text, causes, thread.created_at)
    searchable = terms.search_terms([thread.title, *(post.text for post in analyses)])
    return Reading(thread, diagnosis, failures, report, profile_of(report), searchable)


@transaction.atomic
def store(reading: Reading) -> None:
    """Does nothing if another worker has stored a later revision."""
    thread, failures = reading.thread, reading.failures
    changes.locked(thread)
    if stored := Diagnosis.objects.filter(thread=thread).first():
        if stored.revision > thread.revision:
            return
        reading.diagnosis.announced = stored.announced
        thread.failures.all().delete()
        for opinion in thread.opinions.exclude(cause_text=""):
            thread.opinions.filter(pk=opinion.pk).update(signature=signature_of(opinion.cause_text))
    reading.diagnosis.save(force_insert=stored is None)
    Failure.objects.bulk_create(
        Failure(thread=thread, post=post, rank=rank, is_asked_about=reading.is_asked_about(post), **asdict(cause))
        for rank, (post, cause) in enumerate(failures)
    )
    index.store(thread, reading.profile, reading.searchable)


def refresh(thread: Thread) -> None:
    """Analyse and index a thread on the spot. Its links are made when it is next viewed."""
    reading = read(thread)
    with transaction.atomic():
        store(reading)
        changes.settle(thread)


def outdated_threads() -> ThreadQuerySet:
    return Thread.objects.exclude(diagnosis__analyzer_version=analyzer().version)


def _failures(analyses: dict[Post, Analysis], correction: Correction) -> list[tuple[Post, Cause]]:
    leading, found = [], []
    for post, analysis in analyses.items():
        causes = analysis.failures
        if post.pk == correction.post_id and (marked := marked_cause(correction, post)):
            leading, causes = [(post, marked)], causes[1:]
        found += [(post, cause) for cause in causes if post.is_question or cause.confidence > CONFIDENT]
    distinct: dict[str, tuple[Post, Cause]] = {}
    for post, cause in leading + found:
        if not distinct and correction.category:
            cause = replace(cause, category=correction.category)
        distinct.setdefault(cause.signature, (post, cause))
    return list(distinct.values())[:_MOST_FAILURES]
