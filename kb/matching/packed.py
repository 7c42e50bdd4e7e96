"""A stored thread's terms as arrays. They take an eighth of a dictionary's memory."""

from collections.abc import Iterator, Mapping

import numpy as np
from numpy.typing import NDArray

Hashes = NDArray[np.int64]

_ROW = np.dtype([("term", "<i8"), ("weight", "<i2")])


class PackedVector(Mapping[int, int]):
    def __init__(self, packed: bytes | memoryview) -> None:
        rows = np.frombuffer(packed, _ROW)
        self.terms: Hashes = rows["term"].copy()  # Ascending.
        self.weights: NDArray[np.int16] = rows["weight"].copy()

    @classmethod
    def of(cls, vector: Mapping[int, int]) -> "PackedVector":
        return vector if isinstance(vector, cls) else cls(pack(vector))

    def __getitem__(self, term: int) -> int:
        place = self.terms.searchsorted(term)
        if place == len(self.terms) or self.terms[place] != term:
            raise KeyError(term)
        return int(self.weights[place])

    def __iter__(self) -> Iterator[int]:
        return map(int, self.terms)

    def __len__(self) -> int:
        return len(self.terms)


def pack(vector: Mapping[int, int]) -> bytes:
    return np.array(sorted(vector.items()), _ROW).tobytes()


def unpack(packed: bytes | memoryview) -> dict[int, int]:
    return dict(np.frombuffer(packed, _ROW).tolist())
