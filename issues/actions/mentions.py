from django.db.models.functions import Lower

from issues import access
from issues.actions import notifications
from issues.models import Event, Notification, Post, User
from issues.text.references import name_meant, possible_names
from issues.text.render import references_in

_MAX_FOLLOWED = 20


def follow_references(actor: User, post: Post, earlier_text: str = "") -> list[User]:
    """Tell the people and threads that a post names and did not name before. Gives the people."""
    names, numbers = references_in(post.text)
    old_names, old_numbers = references_in(earlier_text)
    spellings = {spelling for name in names[:_MAX_FOLLOWED] for spelling in possible_names(name)}
    accounts = User.objects.local().annotate(folded=Lower("username")).filter(folded__in=spellings)
    known: dict[str, User] = {person.username.lower(): person for person in accounts}
    named, named_before = (
        {name_meant(name, known) for name in found} - {""} for found in (names, old_names)
    )
    if sorted(named) != post.mentions:
        post.mentions = sorted(named)
        post.save(update_fields=["mentions"])
    people = [known[name] for name in sorted(named - named_before)]
    notifications.notify(people, post.thread, Notification.Kind.MENTION, actor, post=post)

    if post.internal:
        return people  # A line in the other thread's timeline would give the note away.
    if post.external_id:
        return people  # Its numbers are another tracker's.
    new_numbers = [number for number in numbers if number not in {*old_numbers, post.thread_id}]
    for target in access.visible_to(actor).filter(pk__in=new_numbers[:_MAX_FOLLOWED]):
        # The target is not marked as changed: that would tell outsiders of a private thread's
        # doings.
        if not target.events.filter(kind=Event.Kind.REFERENCED, other=post.thread).exists():
            target.events.create(
                kind=Event.Kind.REFERENCED, actor=actor, other=post.thread, post=post
            )
            notifications.notify_watchers(
                target, Notification.Kind.REFERENCE, actor, post=post, other=post.thread
            )
    return people
