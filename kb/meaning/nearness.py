"""Which threads are near a vector. Each function returns cosines by thread id."""

from collections.abc import Collection, Iterator
from heapq import nlargest
from itertools import islice
from operator import itemgetter

import numpy as np
from django.conf import settings
from django.db.models import QuerySet

from issues.models import Thread
from issues.models.threads import ThreadQuerySet
from kb.meaning import pgvector
from kb.meaning.encoders import Vector
from kb.meaning.storing import current
from kb.models import Embedding

_ROWS_IN_MEMORY = 2_000


def stored_vector(thread: Thread) -> Vector | None:
    row = current().filter(thread=thread).first() if settings.EMBEDDING_MODEL else None
    return np.frombuffer(row.vector, np.int8) if row else None


def nearest(vector: Vector, among: ThreadQuerySet, limit: int) -> dict[int, float]:
    """Return the nearest of these threads, the nearest first."""
    allowed = current().filter(among.as_filter("thread"))
    if pgvector.is_indexed(len(vector)):
        found = _best(vector, allowed.filter(thread__in=pgvector.nearest_ids(vector)), limit)
        # Otherwise threads that are not allowed have crowded them out, and only a scan will do.
        if len(found) == limit:
            return found
    return _best(vector, allowed, limit)


def cosines(vector: Vector, thread_ids: Collection[int]) -> dict[int, float]:
    return dict(_cosines(vector, current().filter(thread__in=thread_ids)))


def _best(vector: Vector, rows: QuerySet[Embedding], limit: int) -> dict[int, float]:
    return dict(nlargest(limit, _cosines(vector, rows), key=itemgetter(1)))


def _cosines(vector: Vector, rows: QuerySet[Embedding]) -> Iterator[tuple[int, float]]:
    direction = vector / np.linalg.norm(vector.astype(np.float32))
    stored = rows.values_list("thread", "vector").iterator(_ROWS_IN_MEMORY)
    # A server may have put another model behind the same name.
    alike = (row for row in stored if len(row[1]) == len(vector))
    while batch := dict(islice(alike, _ROWS_IN_MEMORY)):
        table = np.frombuffer(b"".join(batch.values()), np.int8).astype(np.float32)
        table = table.reshape(len(batch), -1)
        products = table @ direction / np.linalg.norm(table, axis=1)
        yield from zip(batch, products.tolist(), strict=True)
