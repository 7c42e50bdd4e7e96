"""Write every thread in Dejalog's own format."""

import base64
import gzip
import hashlib
import json
import shutil
from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from django.db.models import Prefetch, QuerySet

from issues.actions.spaces import SETTINGS
from issues.models import Attachment, Label, Post, Space, Thread
from issues.text.masks import secret_ids
from issues.transfer.files import appearing_whole
from issues.transfer.identity import identity_of, post_identity

_MAX_INLINE_BYTES = 2 * 1024**2
_FOLDER = "attachments"


def exported_threads() -> QuerySet[Thread]:
    posts = Post.with_notes.select_related("author").prefetch_related("attachments")
    labels = Prefetch("space__labels", Label.objects.filter(is_defined=True))
    threads = Thread.objects.with_masters().order_by("pk")
    return threads.prefetch_related(Prefetch("posts", posts), labels)


def write(threads: Iterable[Thread], path: Path) -> int:
    count = 0
    with appearing_whole(path) as raw:
        with (
            gzip.GzipFile("", "wb", 6, raw, 0) if path.suffix == ".gz" else nullcontext(raw) as file
        ):
            for thread in threads:
                file.write(
                    json.dumps(_thread(thread, path.parent), ensure_ascii=False).encode() + b"\n"
                )
                count += 1
        return count


def _thread(thread: Thread, folder: Path) -> dict[str, Any]:
    posts = thread.posts.all()
    source, external_id = identity_of(thread)
    master_source = source
    master = ""
    if thread.duplicate_of:
        master_source, master = identity_of(thread.duplicate_of)
    texts = [thread.title, *(post.text for post in posts)]
    optional = {
        "url": thread.source_url,
        "hidden": thread.hidden,
        **({} if thread.space.is_untouched_general() else _space(thread.space)),
        "assignee": thread.assignee and thread.assignee.name,
        "fixed": thread.fixed_at_source,
        "answered_in_question": thread.answered_in_question,
        "fixed_in": thread.fixed_in,
        "duplicate_of": master,
        # What looks like a secret here is what an author chose to keep.
        "keep": sorted({mask_id for text in texts for mask_id in secret_ids(text)}),
    }
    return {
        "source": source,
        "external_id": external_id,
        "title": thread.title,
        "status": thread.status,
        "priority": thread.priority,
        "private": thread.private,
        "labels": thread.label_names,
        **{name: value for name, value in optional.items() if value},
        **({} if master_source == source else {"duplicate_source": master_source}),
        "posts": [_post(post, thread, folder) for post in posts],
    }


def _space(space: Space) -> dict[str, Any]:
    """Every line has its space's settings, so that no part of a split file is made public."""
    labels = [
        {"name": label.name, "colour": label.colour, "description": label.description}
        for label in space.labels.all()
    ]
    settings = {name: getattr(space, name) for name in SETTINGS}
    return {"space": space.slug, "space_settings": settings | {"labels": labels}}


def _post(post: Post, thread: Thread, folder: Path) -> dict[str, Any]:
    files = [_file(attachment, folder) for attachment in post.attachments.all()]
    optional = {
        "accepted": post.pk == thread.accepted_post_id,
        "hidden": post.hidden,
        "internal": post.internal,
        "ruled_out": post.ruled_out,
        "attachments": files,
    }
    return {
        "external_id": post_identity(post),
        "author": post.author.name,
        "created_at": post.created_at.isoformat(),
        "text": post.text,
        **{name: value for name, value in optional.items() if value},
    }


def _file(attachment: Attachment, folder: Path) -> dict[str, str]:
    with attachment.file.open("rb") as file:
        if attachment.size <= _MAX_INLINE_BYTES:
            return {"name": attachment.name, "base64": base64.b64encode(file.read()).decode()}
        digest = hashlib.sha256()
        for chunk in file.chunks():
            digest.update(chunk)
        path = f"{_FOLDER}/{digest.hexdigest()}"
        (folder / _FOLDER).mkdir(0o700, exist_ok=True)
        file.seek(0)
        with (folder / path).open("wb") as copy:
            shutil.copyfileobj(file, copy)
        return {"name": attachment.name, "path": path}
