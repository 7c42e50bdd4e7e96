"""Threads written to show the product. Their people and projects are made up."""

import logging
import tomllib
from datetime import timedelta
from pathlib import Path
from typing import Any

from django.utils import timezone

from issues.models.threads import DEMO_SOURCE
from issues.transfer.checking import checked
from issues.transfer.records import Entry
from kb.pipeline.importing import Import

logger = logging.getLogger(__name__)

_FOLDER = Path(__file__).parent
_SPACES = {
    "demo-devices": {"name": "Edge devices", "description": "Models on NPU boards. A demo space."},
    "demo-build": {"name": "Build and CI", "description": "Images, jobs and tools. A demo space."},
}


def sample_log() -> str:
    return (_FOLDER / "sample.log").read_text("utf-8")


def load() -> None:
    threads = tomllib.loads((_FOLDER / "threads.toml").read_text("utf-8"))
    Import(logger.error).run(checked(_entry(name, thread) for name, thread in threads.items()))


def _entry(name: str, thread: dict[str, Any]) -> Entry:
    asked = timezone.now() - timedelta(days=thread["days_ago"])
    posts = [
        post | {"created_at": asked + timedelta(hours=2 * number)}
        for number, post in enumerate(thread["posts"])
    ]
    added = {
        "source": DEMO_SOURCE,
        "external_id": name,
        "posts": posts,
        "space_settings": _SPACES[thread["space"]],
    }
    return Entry(name, thread | added, stamp="demo")
