from django.db.models import Exists, OuterRef, QuerySet

from issues import access
from issues.models import Notice, Post, Thread, User


def tell_of_fix(fix: Thread, threads: QuerySet[Thread]) -> None:
    """Tell all who posted in the threads, once. While one notice waits unread, a common failure adds no more."""
    unread = Notice.objects.filter(user=OuterRef("author"), thread=OuterRef("thread"), is_read=False)
    posts = Post.objects.filter(~Exists(unread), thread__in=threads, author__is_active=True)
    pairs = list(posts.order_by("thread", "author").values_list("author", "thread").distinct())
    people = User.objects.in_bulk({user for user, _thread in pairs})
    notices = [
        Notice(user_id=user, thread_id=thread, fix=fix) for user, thread in pairs if access.can_see(people[user], fix)
    ]
    Notice.objects.bulk_create(notices, ignore_conflicts=True, batch_size=1_000)


def mark_read(user: User) -> None:
    user.notices.update(is_read=True)
