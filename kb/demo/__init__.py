"""Threads written to show the product. Their people and projects are made up."""

import tomllib
from datetime import timedelta
from pathlib import Path
from typing import Any

from django.utils import timezone

from issues.models import Status, Thread
from issues.models.threads import DEMO_SOURCE
from issues.transfer.records import PostRecord, ThreadRecord
from kb.importing import import_threads

_FOLDER = Path(__file__).parent


def sample_log() -> str:
    return (_FOLDER / "sample.log").read_text("utf-8")


def load() -> None:
    known = set(Thread.objects.filter(source=DEMO_SOURCE).values_list("external_id", flat=True))
    threads = tomllib.loads((_FOLDER / "threads.toml").read_text("utf-8"))
    import_threads(_record(name, thread) for name, thread in threads.items() if name not in known)


def _record(name: str, thread: dict[str, Any]) -> ThreadRecord:
    asked = timezone.now() - timedelta(days=thread["days_ago"])
    posts = [
        PostRecord(str(number), post["author"], post["text"], asked + timedelta(hours=2 * number), "accepted" in post)
        for number, post in enumerate(thread["posts"])
    ]
    status = Status.RESOLVED if any(post.accepted for post in posts) else Status.OPEN
    return ThreadRecord(DEMO_SOURCE, name, thread["title"], posts, status, thread["labels"])
