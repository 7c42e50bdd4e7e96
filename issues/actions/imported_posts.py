"""The posts of an imported thread. Each function takes a thread that its caller saves."""

from collections.abc import Collection

from issues.actions.imported_people import People
from issues.actions.threads import next_number
from issues.actions.timeline import text_withdrawn
from issues.models import Event, Post, Thread, User
from issues.transfer.identity import identity_of, post_identity
from issues.transfer.records import PostRecord, ThreadRecord


def new_post(thread: Thread, given: PostRecord, number: int, people: People) -> Post:
    source, _external_id = identity_of(thread)
    post = Post(
        thread=thread,
        number=number,
        author=people.named(source, given.author),
        created_at=given.created_at or thread.created_at,
        external_id=given.external_id,
        text=given.text,
        hidden=given.hidden,
        internal=given.internal,
        ruled_out=given.ruled_out,
    )
    if not post.internal:
        thread.updated_at = max(thread.updated_at, post.created_at)
    return post


def update_posts(
    thread: Thread, record: ThreadRecord, people: People, *, keep_texts: bool
) -> list[Post | None]:
    """Return the post for each of the record's, or None for one that was split off here."""
    moved = set(thread.events.filter(kind=Event.Kind.SPLIT_TO).values_list("old", flat=True))
    question, *replies = thread.posts_and_notes.all()
    reply_ids = {given.external_id for given in record.posts[1:]}
    if question.external_id in reply_ids and not keep_texts:
        _replace_question(thread, question, record.posts[0], people)
    known = {post_identity(post): post for post in replies}
    known[record.posts[0].external_id] = question
    for given in record.posts:
        post = known.get(given.external_id)
        if post is None and given.external_id not in moved:
            known[given.external_id] = new_post(thread, given, next_number(thread), people)
            known[given.external_id].save()
        elif post and not keep_texts and given.external_id not in record.withheld:
            _update_post(post, given, people.named(record.source, given.author))
    return [known.get(given.external_id) for given in record.posts]


def replies_to_hide(thread: Thread, external_ids: Collection[str]) -> list[Post]:
    """Return the named replies that are visible, unless a maintainer restored them here."""
    if not external_ids:
        return []
    restored = thread.events.filter(kind=Event.Kind.RESTORED, post__isnull=False).values("post")
    shown = thread.posts.filter(external_id__in=external_ids, number__gt=0, hidden=False)
    return list(shown.exclude(pk__in=restored).defer("text"))


def hide_replies(thread: Thread, external_ids: Collection[str]) -> None:
    for post in replies_to_hide(thread, external_ids):
        post.hidden = True
        post.save(update_fields=["hidden"])
        text_withdrawn.send(Post, post=post)
        if thread.accepted_post_id == post.pk:
            thread.accepted_post = None


def _update_post(post: Post, given: PostRecord, author: User) -> None:
    if not post.external_id or post.edited_at:
        return
    # A later export may give a name where an earlier one had only an account's id.
    author_id = author.pk if given.author and not post.is_question else post.author_id
    if post.text != given.text or post.author_id != author_id:
        post.text = given.text
        post.author_id = author_id
        post.save(update_fields=["text", "author"])
        text_withdrawn.send(Post, post=post)


def _replace_question(thread: Thread, question: Post, given: PostRecord, people: People) -> None:
    """Store the real question, where an earlier import missed it and took a reply for it."""
    if question.edited_at:
        return
    thread.author = people.named(thread.source, given.author)
    thread.created_at = given.created_at or thread.created_at
    question.author = thread.author
    question.created_at = thread.created_at
    question.external_id = given.external_id
    question.text = given.text
    question.save()
    text_withdrawn.send(Post, post=question)
