"""Run the steps that read a thread. They are slow, so they take no lock."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from issues.actions.threads import propose_title
from issues.models import Attachment, Post, Thread
from kb.analysis import Category
from kb.analysis.overview import proposed_title
from kb.analyzer import analyzer
from kb.fixes.finding import Outcome, outcome_of
from kb.fixes.judging.judge import judge_version
from kb.links.taught_categories import Example, as_taught, corrected_examples
from kb.matching import terms
from kb.matching.profile import Profile, Report, profile_of
from kb.matching.versions import searchable_versions
from kb.models import Cause, Correction, Diagnosis, PostAnalysis
from kb.pipeline.analysing import AnalysedLog, analyse_attachment, analyse_post
from kb.pipeline.causes import PlacedCause, Title, asked_about, choose_causes


@dataclass(frozen=True)
class Material:
    """All that is read of one thread."""

    thread: Thread
    posts: list[Post]  # The visible ones, the question first.
    files: dict[int, list[Attachment]]  # By post id.
    correction: Correction
    examples: list[Example]  # Of how the site corrects categories.


@dataclass(frozen=True)
class Reading:
    """The rows that are to be stored for one thread."""

    thread: Thread
    analyses: list[PostAnalysis]  # The new ones.
    diagnosis: Diagnosis
    causes: list[Cause]
    outcome: Outcome
    profile: Profile
    search_terms: set[int]


def load(threads: Sequence[Thread]) -> list[Material]:
    """Fetch many threads' material in a few queries."""
    visible = Post.objects.filter(thread__in=threads, hidden=False)
    posts = defaultdict(list)
    for post in visible.select_related("author", "analysis"):
        posts[post.thread_id].append(post)
    files = defaultdict(list)
    for attachment in Attachment.objects.filter(post__in=visible):
        files[attachment.post_id].append(attachment)
    corrections = Correction.objects.in_bulk([thread.pk for thread in threads])
    examples = corrected_examples()
    return [
        Material(
            thread=thread,
            posts=posts[thread.pk],
            files={post.pk: files[post.pk] for post in posts[thread.pk]},
            correction=corrections.get(thread.pk) or Correction(),
            examples=examples,
        )
        for thread in threads
    ]


def read_thread(thread: Thread) -> Reading:
    (material,) = load([thread])
    return read(material)


def read(material: Material) -> Reading:
    thread = material.thread
    logs = _analyse(material)
    title = _read_title(material)
    placed = choose_causes(logs, title, material.correction)
    if thread.title_is_provisional:
        askers = [one.cause for one in placed if one.log.post.author_id == thread.author_id]
        propose_title(thread, proposed_title(material.posts[0].text, askers))
    question = "\n".join(one.text for one in logs if one.log.post.is_question)
    outcome = outcome_of(thread, material.posts)
    diagnosis = _diagnosis(material, logs, title, placed)
    diagnosis.seconds_to_reply = _seconds_to(_first_answer(material), thread)
    diagnosis.seconds_to_fix = _seconds_to(_fixing_post(material, outcome), thread)
    causes = [one.cause for one in placed]
    report = Report(thread.title, question, causes, thread.created_at, diagnosis.environment)
    file_names = [file.name for files in material.files.values() for file in files]
    return Reading(
        thread=thread,
        analyses=[one.unsaved for one in logs if one.unsaved],
        diagnosis=diagnosis,
        causes=_cause_rows(thread, title, placed),
        outcome=outcome,
        profile=profile_of(report),
        search_terms=terms.search_terms([thread.title, *file_names, *(one.text for one in logs)]),
    )


def _analyse(material: Material) -> list[AnalysedLog]:
    logs = []
    for post in material.posts:
        logs.append(analyse_post(post))
        logs += [analyse_attachment(post, file) for file in material.files[post.pk] if file.text]
    return [replace(one, analysis=as_taught(one.analysis, material.examples)) for one in logs]


def _read_title(material: Material) -> Title:
    text = "" if material.thread.title_is_provisional else material.thread.title
    return Title(text, as_taught(analyzer().analyze_title(text), material.examples))


def _diagnosis(
    material: Material, logs: Sequence[AnalysedLog], title: Title, placed: Sequence[PlacedCause]
) -> Diagnosis:
    environment = dict(title.analysis.environment)
    for one in reversed(logs):
        # Other people's replies describe other machines.
        if one.log.post.author_id == material.thread.author_id:
            environment |= one.analysis.environment
    environment |= material.correction.environment
    environment = {key: value for key, value in environment.items() if value}
    leading_log = next(one for one in logs if one.log == placed[0].log) if placed else logs[0]
    analyses = [*(one.analysis for one in logs), title.analysis]
    found_category = placed[0].cause.category if placed else Category.OTHER
    return Diagnosis(
        thread=material.thread,
        analyzer_version=analyzer().version,
        judge_version=judge_version(),
        toolchain=next((analysis.toolchain for analysis in analyses if analysis.toolchain), ""),
        category=material.correction.category or found_category,
        environment=environment,
        versions=searchable_versions(environment),
        is_cut_off=leading_log.analysis.is_cut_off,
    )


def _first_answer(material: Material) -> Post | None:
    asker_id = material.thread.author_id
    return next((post for post in material.posts[1:] if post.author_id != asker_id), None)


def _fixing_post(material: Material, outcome: Outcome) -> Post | None:
    """Return the fix. Where only a version is named, the last word stands for it."""
    if outcome.fix:
        return next(post for post in material.posts if post.pk == outcome.fix.post_id)
    return material.posts[-1] if material.thread.fixed_in else None


def _seconds_to(post: Post | None, thread: Thread) -> int | None:
    if post is None:
        return None
    # A fix in the question was added by an edit.
    written_at = (post.is_question and post.edited_at) or post.created_at
    return max(int((written_at - thread.created_at).total_seconds()), 0)


def _cause_rows(thread: Thread, title: Title, placed: Sequence[PlacedCause]) -> list[Cause]:
    asked = asked_about(thread, title, placed)
    return [
        Cause(
            thread=thread,
            post=one.log.post,
            attachment=one.log.attachment,
            rank=rank,
            is_asked_about=one in asked,
            **vars(one.cause),
        )
        for rank, one in enumerate(placed)
    ]
