"""The worker's step: find a thread's fix, and store it."""

from collections.abc import Sequence
from dataclasses import dataclass

from issues.models import FixBasis, Post, Thread
from issues.text.remembering import remembering
from kb.fixes.judging.conversation import Conversation
from kb.fixes.judging.judge import Pick, find_fix
from kb.fixes.judging.messages import Message
from kb.fixes.judging.references import references_for
from kb.fixes.judging.versions import fixed_version
from kb.models import FoundFix


@dataclass(frozen=True)
class Outcome:
    thread: Thread
    basis: str = ""
    fix: FoundFix | None = None


def outcome_of(thread: Thread, posts: Sequence[Post]) -> Outcome:
    """`posts` are those that all may read, with their authors, the question first."""
    conversation = Conversation([message_of(post, thread) for post in posts])
    ruled_out = {post.pk for post in posts if post.ruled_out}
    pick = _named_by_a_person(thread, conversation) or find_fix(conversation, ruled_out)
    if pick is None:
        return Outcome(thread)
    fix = FoundFix(
        thread=thread,
        post_id=pick.message.id,
        confirmation_id=pick.confirmation.id if pick.confirmation else None,
        confidence=round(pick.confidence, 2),
        fixed_in=fixed_version(pick.message, conversation.messages),
        references=references_for(pick.message, conversation.replies),
    )
    if thread.accepted_post_id:
        return Outcome(thread, FixBasis.ACCEPTED, fix)
    is_confirmed = thread.answered_in_question or pick.confirmation
    return Outcome(thread, FixBasis.CONFIRMED if is_confirmed else FixBasis.LIKELY, fix)


def store(outcomes: Sequence[Outcome]) -> None:
    """The caller holds the threads' locks."""
    FoundFix.objects.filter(thread__in=[outcome.thread for outcome in outcomes]).delete()
    FoundFix.objects.bulk_create(outcome.fix for outcome in outcomes if outcome.fix)
    for basis in {outcome.basis for outcome in outcomes}:
        ids = [outcome.thread.pk for outcome in outcomes if outcome.basis == basis]
        Thread.objects.filter(pk__in=ids).update(fix_basis=basis)


def message_of(post: Post, thread: Thread) -> Message:
    return _message(post.text, post.pk, post.author.name, post.author_id == thread.author_id)


@remembering(max_characters=1_000_000)
def _message(text: str, post_id: int, author: str, is_by_asker: bool) -> Message:
    """A message keeps what was read in it, so a reply does not have its whole thread read again."""
    return Message(post_id, author, text, is_by_asker)


def _named_by_a_person(thread: Thread, conversation: Conversation) -> Pick | None:
    if thread.answered_in_question:
        return Pick(conversation.question, confidence=1)
    accepted = (reply for reply in conversation.replies if reply.id == thread.accepted_post_id)
    return next((Pick(reply, confidence=1) for reply in accepted), None)
