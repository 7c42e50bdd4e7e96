"""Threads' fixes as they are now. What people did since the worker looked shows at once."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

from django.db.models import Count, F, Q, QuerySet

from issues.models import FixBasis, Post, Status, Thread
from kb.fixes.finding import message_of
from kb.fixes.judging.excerpt import excerpt_of
from kb.fixes.judging.references import references_for
from kb.fixes.judging.versions import fixed_version
from kb.models import Feedback, FoundFix

_IS_ACCEPTED = Q(pk=F("thread__accepted_post"))
_IS_SELF_ANSWER = Q(number=0, thread__answered_in_question=True)
_IS_FOUND = Q(
    pk=F("thread__found_fix__post"),
    thread__fix_basis__in=[FixBasis.CONFIRMED, FixBasis.LIKELY],
    thread__accepted_post=None,
    thread__answered_in_question=False,
)


@dataclass(frozen=True)
class Tally:
    """For how many of the people who were linked to a fix it worked, and for how many not."""

    worked: int = 0
    failed: int = 0


@dataclass(frozen=True)
class Fix:
    post: Post
    basis: FixBasis
    confidence: float
    fixed_in: str
    references: list[str]
    confirmation: Post | None  # In which someone who had the problem says that it worked.
    feedback: Tally

    @cached_property
    def excerpt(self) -> str:
        return excerpt_of(self.post.text, is_question=self.post.is_question)

    @property
    def full_text(self) -> str:
        """Return the whole reply. Of a question, only what was added to it is the fix."""
        return self.excerpt if self.post.is_question else self.post.text

    @property
    def is_partial(self) -> bool:
        return self.excerpt != self.post.text.strip()


def has_sure_fix(thread: str = "") -> Q:
    """Return a filter for threads with an accepted or confirmed fix, or rows with such a `thread`.

    A version that a person confirmed counts too, though no post need say what changed.
    """

    def holds(**conditions: Any) -> Q:
        prefix = f"{thread}__" if thread else ""
        return Q(**{prefix + name: value for name, value in conditions.items()})

    feedback = Feedback.objects.shared().filter(answer=F("target__found_fix__post")).order_by()
    tallies = feedback.values("target").annotate(
        worked=Count("user", distinct=True, filter=Q(kind=Feedback.Kind.SOLVED)),
        failed=Count("user", distinct=True, filter=Q(kind=Feedback.Kind.TRIED)),
    )
    has_helped = tallies.filter(worked__gt=F("failed")).values("target")
    return (
        holds(accepted_post__isnull=False)
        | holds(answered_in_question=True)
        | holds(fix_basis=FixBasis.CONFIRMED)
        | holds(fix_basis=FixBasis.LIKELY, pk__in=has_helped)
        | holds(status=Status.RESOLVED, fixed_in__gt="")
    )


def fix_of(thread: Thread) -> Fix | None:
    return fixes_of([thread]).get(thread.pk)


def fixes_of(threads: Iterable[Thread]) -> dict[int, Fix]:
    """Return the threads' fixes by thread id. The caller has checked that they may be seen."""
    ids = [thread.pk for thread in threads]
    posts = list(_fixing_posts().filter(thread__in=ids)) if ids else []
    tallies = _tallies(posts)
    return {post.thread_id: _fix(post, tallies.get(post.pk, Tally())) for post in posts}


@cache
def _fixing_posts() -> QuerySet[Post]:
    """Built once, since building it takes longer than running it."""
    posts = Post.objects.filter(_IS_ACCEPTED | _IS_SELF_ANSWER | _IS_FOUND, hidden=False)
    posts = posts.select_related("author", "thread__found_fix__confirmation__author")
    return posts.defer("thread__found_fix__confirmation__text").order_by()


def _tallies(posts: list[Post]) -> dict[int, Tally]:
    def people_who_said(kind: str) -> Count:
        return Count("user", distinct=True, filter=Q(kind=kind))

    feedback = Feedback.objects.filter(answer__in=[post.pk for post in posts])
    if not feedback.exists():
        return {}
    rows = feedback.shared().order_by().values_list("answer")
    said = rows.annotate(
        worked=people_who_said(Feedback.Kind.SOLVED), failed=people_who_said(Feedback.Kind.TRIED)
    )
    return {pk: Tally(worked, failed) for pk, worked, failed in said}


def _fix(post: Post, feedback: Tally) -> Fix:
    thread = post.thread
    found = getattr(thread, "found_fix", None)
    if found is None or found.post_id != post.pk:
        # A person has just named it, and the worker has yet to read the thread again.
        message = message_of(post, thread)
        found = FoundFix(
            fixed_in=fixed_version(message, []), references=references_for(message, [])
        )
    return Fix(
        post=post,
        basis=_basis(thread, feedback),
        confidence=1 if thread.is_settled else found.confidence,
        fixed_in=thread.fixed_in or found.fixed_in,
        references=found.references,
        confirmation=None if thread.is_settled else found.confirmation,
        feedback=feedback,
    )


def _basis(thread: Thread, feedback: Tally) -> FixBasis:
    if thread.accepted_post_id:
        return FixBasis.ACCEPTED
    if (
        thread.answered_in_question
        or thread.fix_basis == FixBasis.CONFIRMED
        or feedback.worked > feedback.failed
    ):
        return FixBasis.CONFIRMED
    return FixBasis.LIKELY
