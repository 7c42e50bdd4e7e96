"""Keep each thread's vector in step with its question."""

import time
from collections.abc import Iterator, Sequence
from hashlib import blake2b

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.db.models.functions import Left

from issues.models import Post, Thread
from kb.meaning import pgvector
from kb.meaning.asking import PATIENCE_SECONDS, vectors_of
from kb.meaning.texts import READ_CHARACTERS, opening_of
from kb.models import Embedding

_BATCH = 32
_BATCH_SECONDS = 120


def current() -> QuerySet[Embedding]:
    return Embedding.objects.filter(model=settings.EMBEDDING_MODEL)


def unembedded() -> QuerySet[Thread]:
    if not settings.EMBEDDING_MODEL:
        return Thread.objects.none()
    return Thread.objects.filter(~Exists(current().filter(thread=OuterRef("pk"))))


def embed(thread_ids: Sequence[int], seconds: float = PATIENCE_SECONDS) -> bool:
    """Embed those of the threads whose words are new to the model. Return whether it answered."""
    if not settings.EMBEDDING_MODEL:
        return False
    texts = _texts(thread_ids)
    stored = dict(current().filter(thread__in=thread_ids).values_list("thread", "digest"))
    new = {pk: text for pk, text in texts.items() if stored.get(pk) != _digest(text)}
    if not new:
        return True
    # An outdated vector goes first, so that a failure here leaves the thread among the unembedded.
    Embedding.objects.filter(thread__in=new).delete()
    vectors = vectors_of(list(new.values()), seconds)
    if vectors is None:
        return False
    rows = [
        Embedding(thread_id=pk, digest=_digest(text), vector=vector.tobytes())
        for (pk, text), vector in zip(new.items(), vectors, strict=True)
    ]
    _store_unless_edited(rows)
    return True


def forget_vectors(threads: Sequence[Thread]) -> None:
    Embedding.objects.filter(thread__in=threads).delete()


def fill(seconds: float = float("inf")) -> Iterator[list[int]]:
    """Embed the threads that lack a vector, the newest first, and yield each batch's ids."""
    deadline = time.monotonic() + seconds
    waiting = unembedded().order_by("-pk").values_list("pk", flat=True)
    batch = list(waiting[:_BATCH])
    while batch and time.monotonic() < deadline and embed(batch, _BATCH_SECONDS):
        yield batch
        batch = list(waiting.filter(pk__lt=batch[-1])[:_BATCH])
    if not batch and (row := current().first()):
        pgvector.prepare(len(row.vector))


@transaction.atomic
def _store_unless_edited(rows: list[Embedding]) -> None:
    threads = Thread.objects.filter(pk__in=[row.thread_id for row in rows]).order_by("pk")
    texts = _texts(list(threads.select_for_update(no_key=True).values_list("pk", flat=True)))
    unedited = [row for row in rows if row.digest == _digest(texts.get(row.thread_id, ""))]
    for row in unedited:
        row.model = settings.EMBEDDING_MODEL
    Embedding.objects.bulk_create(unedited, ignore_conflicts=True)


def _texts(thread_ids: Sequence[int]) -> dict[int, str]:
    questions = Post.objects.filter(thread__in=thread_ids, number=0)
    rows = questions.values_list("thread", "thread__title", Left("text", READ_CHARACTERS))
    return {pk: opening_of(title, text) or f"#{pk}" for pk, title, text in rows}


def _digest(text: str) -> str:
    return blake2b(text.encode(), digest_size=8).hexdigest()
