"""Sets of hashes as tables, so that all of a query's candidates are compared at once."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kb.matching.packed import Hashes

Column = NDArray[np.float64]


class Sets:
    """One set of hashes for each row, laid end to end."""

    def __init__(self, sets: Sequence[Hashes]) -> None:
        self.sizes = np.array([len(one) for one in sets])
        self.rows = np.repeat(np.arange(len(sets)), self.sizes)
        self.hashes = np.concatenate(sets)

    def table(self, columns: Hashes, values: NDArray[Any] | None = None) -> Column:
        """Return 1, or its value, wherever a row holds one of some sorted hashes."""
        places, is_found = places_in(columns, self.hashes)
        table = np.zeros((len(self.sizes), len(columns)))
        table[self.rows[is_found], places[is_found]] = 1 if values is None else values[is_found]
        return table

    def sums(self, values: NDArray[Any]) -> Column:
        """Add up, for each row, a value for each of its hashes."""
        return np.bincount(self.rows, values, len(self.sizes)).astype(np.float64)


def places_in(ordered: Hashes, hashes: Hashes) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """Return where each hash stands among some sorted ones, and whether it is there at all."""
    if not len(ordered):
        return np.zeros(len(hashes), np.intp), np.zeros(len(hashes), bool)
    places = ordered.searchsorted(hashes).clip(max=len(ordered) - 1)
    return places, ordered[places] == hashes
