"""Read a thread and store what it holds. Reading is slow and takes no lock; storing is quick and does."""

from dataclasses import asdict, dataclass

from django.db import transaction

from issues.actions.changes import locked
from issues.actions.threads import replace_provisional_title
from issues.models import Post, Thread
from kb.analysis import VERSION, Analysis, Category, Cause, analyze
from kb.analysis.results import CONFIDENT
from kb.matching import index, terms
from kb.models import Diagnosis, Failure

_MOST_FAILURES = 20


@dataclass(frozen=True)
class Reading:
    thread: Thread
    toolchain: str
    environment: dict[str, str]
    failures: list[tuple[Post, Cause]]
    vector: terms.Vector
    searchable: set[int]

    @property
    def causes(self) -> list[Cause]:
        return [cause for _post, cause in self.failures]


def read(thread: Thread) -> Reading:
    posts = list(thread.posts.all())
    analyses = {post: analyze(post.text) for post in posts}
    failures = _distinct_failures(analyses)
    if thread.title_is_provisional and failures and failures[0][0].is_question:
        replace_provisional_title(thread, failures[0][1].text)
    title = "" if thread.title_is_provisional else thread.title
    askers = [analyses[post] for post in reversed(posts) if post.author_id == thread.author_id]
    return Reading(
        thread=thread,
        toolchain=next((found.toolchain for found in analyses.values() if found.toolchain), ""),
        # Other people's replies describe other machines.
        environment={key: value for found in askers for key, value in found.environment.items()},
        failures=failures,
        vector=terms.matching_vector(title, posts[0].text, (cause.text for _post, cause in failures)),
        searchable=terms.search_terms([title, *(post.text for post in posts)]),
    )


@transaction.atomic
def store(reading: Reading) -> None:
    """Does nothing if another worker has stored a later revision."""
    thread, failures = reading.thread, reading.failures
    locked(thread)
    if Diagnosis.objects.filter(thread=thread, revision__gt=thread.revision).exists():
        return
    Diagnosis(
        thread=thread,
        revision=thread.revision,
        analyzer_version=VERSION,
        toolchain=reading.toolchain,
        category=failures[0][1].category if failures else Category.OTHER,
        environment=reading.environment,
    ).save()
    thread.failures.all().delete()
    Failure.objects.bulk_create(
        # Where the question holds no log, the first post that does stands in for it.
        Failure(thread=thread, post=post, rank=rank, is_asked_about=post == failures[0][0], **asdict(cause))
        for rank, (post, cause) in enumerate(failures)
    )
    index.store(thread, reading.vector, reading.searchable)


def _distinct_failures(analyses: dict[Post, Analysis]) -> list[tuple[Post, Cause]]:
    first_seen: dict[str, tuple[Post, Cause]] = {}
    for post, analysis in analyses.items():
        for cause in analysis.failures:
            if post.is_question or cause.confidence > CONFIDENT:
                first_seen.setdefault(cause.signature, (post, cause))
    return list(first_seen.values())[:_MOST_FAILURES]
