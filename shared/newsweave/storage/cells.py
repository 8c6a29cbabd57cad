"""Rows grouped by subject, so that a search of a large archive reads only the groups near its vector."""

import numpy as np
from numpy.typing import NDArray

from newsweave.storage.sign_search import Words, distances, signs_of
from newsweave.storage.vectors import Vectors, unit

MOST_CELLS = 256
SAMPLES_PER_CELL = 20
ROUNDS = 4


class Cells:
    """An inverted file, whose centres come from spherical k-means on a sample."""

    def __init__(self, sample: Vectors, origin: Vectors) -> None:
        self._origin, sample = origin, sample - origin
        self._centres = unit(sample[::SAMPLES_PER_CELL][:MOST_CELLS])
        for _ in range(ROUNDS):
            nearest = (self._centres @ sample.T).argmax(axis=0)
            self._centres = unit((nearest == np.arange(len(self._centres))[:, None]) @ sample)
        self._signs = np.ascontiguousarray(signs_of(self._centres, np.zeros_like(origin)))
        # A column for each of a cell's articles: its row, and then its signs.
        self._columns = [np.zeros((1 + len(self._signs), 0), np.uint64)] * len(self._centres)

    def put(self, start: int, vectors: Vectors, signs: Words) -> None:
        cells = ((vectors - self._origin) @ self._centres.T).argmax(axis=1)
        columns = np.vstack([np.arange(start, start + len(vectors), dtype=np.uint64), signs])
        for cell in set(cells.tolist()):
            self._columns[cell] = np.hstack([self._columns[cell], columns[:, cells == cell]])

    def around(self, asked: Words, count: int) -> tuple[NDArray[np.intp], Words]:
        """The rows and signs of as many of the nearest cells as it takes to make up the count."""
        chosen = []
        for cell in distances(self._signs, asked).argsort().tolist():
            chosen.append(columns := self._columns[cell])
            if (count := count - columns.shape[1]) <= 0:
                break
        joined = np.concatenate(chosen, axis=1)
        return joined[0].astype(np.intp), joined[1:]
