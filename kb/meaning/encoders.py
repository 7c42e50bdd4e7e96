"""Turn texts into vectors, with a model in this process or on an OpenAI-compatible server."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import requests
from django.conf import settings
from numpy.typing import NDArray

Vector = NDArray[np.int8]

_SERVER_SECONDS = (3, 60)  # To connect, and to answer.


class EncoderError(Exception):
    """Says, for the operator, why there are no vectors."""


def encode(texts: Sequence[str]) -> list[Vector]:
    rows = _from_server(texts) if settings.EMBEDDING_URL else _from_local_model(texts)
    peaks = np.abs(rows).max(axis=1, keepdims=True)
    if len(rows) != len(texts) or not (np.isfinite(peaks).all() and peaks.all()):
        raise EncoderError("The model did not give one usable vector for each text.")
    # Only directions are compared, and a byte for each dimension keeps them well enough.
    return list(np.rint(rows / peaks * 127).astype(np.int8))


def _from_server(texts: Sequence[str]) -> NDArray[np.float32]:
    key = settings.EMBEDDING_KEY
    try:
        response = requests.post(
            settings.EMBEDDING_URL,
            json={"model": settings.EMBEDDING_MODEL, "input": list(texts)},
            headers={"Authorization": f"Bearer {key}"} if key else {},
            timeout=_SERVER_SECONDS,
        )
    except requests.RequestException as error:
        raise EncoderError(f"The server did not answer: {type(error).__name__}.") from error
    if not response.ok:
        raise EncoderError(f"The server answered HTTP {response.status_code} {response.reason}.")
    try:
        data = sorted(response.json()["data"], key=lambda item: item.get("index", 0))
        return np.array([item["embedding"] for item in data], np.float32, ndmin=2)
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise EncoderError("The server's answer holds no embeddings. Check its URL.") from error


def _from_local_model(texts: Sequence[str]) -> NDArray[np.float32]:
    model = _local_model(settings.EMBEDDING_MODEL)
    return np.asarray(model.encode(list(texts), show_progress_bar=False), np.float32)


@cache
def _local_model(name: str) -> Any:
    try:
        from sentence_transformers import SentenceTransformer
    except ImportError as error:
        raise EncoderError('The semantic extra is missing: pip install ".[semantic]".') from error
    try:
        return SentenceTransformer(name, device="cpu")
    except Exception as error:
        raise EncoderError(f"The model {name} cannot be loaded: {error}") from error
