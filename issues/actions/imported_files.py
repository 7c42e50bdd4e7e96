"""The files of imported posts. Each is stored outside any transaction, since that is slow.

A file fetched from its source leaves an `IMPORTED` event on its post, whose `old` is a digest of
the URL and whose `new` is the attachment's id.
The event outlasts the file, so one that was removed here is not fetched again.
"""

from typing import IO

from django.db import transaction
from django.db.models import QuerySet

from issues.actions import attachments
from issues.actions.jobs import locked, save_with_job
from issues.attachments.storing import store
from issues.models import Attachment, Event, Post, Thread
from issues.transfer.records import FileLink, ThreadRecord, digest


def import_files(thread: Thread, record: ThreadRecord) -> None:
    """Replace the files that an earlier version of the record brought, unless removed here."""
    if not any(given.attachments for given in record.posts):
        return
    if thread.events.filter(kind__in=(Event.Kind.DETACHED, Event.Kind.PURGED)).exists():
        return
    posts = {post.external_id: post for post in thread.posts_and_notes.defer("text")}
    for given in record.posts:
        if given.attachments and (post := posts.get(given.external_id)):
            fetched = [int(pk) for pk in _fetches(post).values_list("new", flat=True)]
            names = [file.name for file in given.attachments]
            kept = post.attachments.filter(pk__in=fetched).exclude(name__in=names)
            imported = post.attachments.exclude(uploader__imported_name="")
            earlier = list(imported.exclude(pk__in=kept).values_list("pk", flat=True))
            for file in given.attachments:
                with file.open() as content:
                    store(Attachment(post=post, uploader_id=post.author_id), content, file.name)
            Attachment.objects.filter(pk__in=earlier).delete()


def is_fetched(post: Post, link: FileLink) -> bool:
    return _fetches(post).filter(old=digest(link.url)).exists()


def attach_fetched(post: Post, link: FileLink, content: IO[bytes]) -> None:
    # Should the importer die between these steps, the file is cleared like any upload that was
    # never posted.
    attachment = store(Attachment(uploader_id=post.author_id), content, link.name)
    with transaction.atomic():
        thread = locked(post.thread)
        attachments.attach(post.author, post, [attachment.pk])
        thread.events.create(
            kind=Event.Kind.IMPORTED, post=post, old=digest(link.url), new=str(attachment.pk)
        )
        save_with_job(thread, announce=False)


def _fetches(post: Post) -> QuerySet[Event]:
    return Event.objects.filter(thread=post.thread_id, post=post, kind=Event.Kind.IMPORTED)
