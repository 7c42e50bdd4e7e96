"""The logs of a thread that one of its logs can be compared with."""

from typing import NamedTuple

from django.db.models import Exists, OuterRef, Q

from issues.attachments.logs import LogText
from issues.models import Attachment, Post
from kb.models import PostAnalysis

_MAX_OFFERED = 20


class Choice(NamedTuple):
    key: str
    name: str


def other_logs(log: LogText) -> list[Choice]:
    """Offer its text files, its question, and the replies in which a failure was found."""
    posts = Post.objects.filter(thread=log.post.thread_id, hidden=False)
    files = Attachment.objects.filter(post__in=posts).exclude(text="").order_by("pk")
    failing = PostAnalysis.objects.filter(post=OuterRef("pk"), analysis__causes__0__isnull=False)
    with_logs = posts.filter(Q(number=0) | Exists(failing)).exclude(text="")
    choices = [Choice(file.log_key, file.name) for file in files[:_MAX_OFFERED]]
    for post in with_logs.defer("text").select_related("author")[:_MAX_OFFERED]:
        choices.append(Choice(post.log_key, post.label))
    return [choice for choice in choices if choice.key != log.key]
