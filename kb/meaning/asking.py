"""Ask the model without depending on it. A slow or broken one gives no vectors, and is rested."""

import logging
import time
from collections.abc import Sequence
from concurrent.futures import Future
from threading import BoundedSemaphore, Thread

from django.conf import settings
from django.core.cache import cache

from issues.text.masks import Masker
from kb.meaning.encoders import EncoderError, Vector, encode
from kb.meaning.texts import opening_of

logger = logging.getLogger(__name__)

PATIENCE_SECONDS = 3
_LOADING_SECONDS = 45  # A model in this process is loaded by its first use.
_REST_SECONDS = 30
_FAULT_KEY = "embedding-fault"
_FAULT_SECONDS = 3_600


class _Asker:
    def __init__(self) -> None:
        self.room = BoundedSemaphore(4)
        self.rests_until = 0.0
        self.loaded_by: float | None = None

    def ask(self, texts: Sequence[str], seconds: float) -> list[Vector] | None:
        if time.monotonic() < self.rests_until or not self.room.acquire(timeout=seconds):
            return None
        answer: Future[list[Vector]] = Future()
        Thread(target=self._encode, args=[texts, answer], daemon=True).start()
        try:
            vectors = answer.result(max(seconds, self._loading_seconds_left()))
        except Exception as error:
            self.rests_until = time.monotonic() + _REST_SECONDS
            note_fault(error)
            return None
        self.loaded_by = 0
        cache.delete(_FAULT_KEY)
        return vectors

    def _encode(self, texts: Sequence[str], answer: Future[list[Vector]]) -> None:
        try:
            answer.set_result(encode(texts))
        except Exception as error:
            answer.set_exception(error)
        finally:
            self.room.release()

    def _loading_seconds_left(self) -> float:
        if self.loaded_by is None:
            self.loaded_by = 0 if settings.EMBEDDING_URL else time.monotonic() + _LOADING_SECONDS
        return self.loaded_by - time.monotonic()


_asker = _Asker()


def vectors_of(texts: Sequence[str], seconds: float = PATIENCE_SECONDS) -> list[Vector] | None:
    return _asker.ask(texts, seconds) if settings.EMBEDDING_MODEL else None


def meaning_of(text: str, title: str = "") -> Vector | None:
    """Return the vector of a text that is not stored. No secret in it reaches the model."""
    opening = opening_of(title, text) if settings.EMBEDDING_MODEL else ""
    vectors = vectors_of([Masker().mask(opening)]) if opening else None
    return vectors[0] if vectors else None


def note_fault(error: Exception) -> None:
    if isinstance(error, TimeoutError):
        error = EncoderError("The model took too long to answer.")
    logger.warning("Meaning is left out for now. %s", error)
    cache.set(_FAULT_KEY, str(error)[:500], _FAULT_SECONDS)


def last_fault() -> str:
    """Return why the model last failed, unless it has worked since."""
    return str(cache.get(_FAULT_KEY, "")) if settings.EMBEDDING_MODEL else ""
