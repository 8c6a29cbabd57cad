"""A shortlist of near vectors from one bit a dimension, at a hundredth of the cost of an exact scan."""

import numpy as np
from numpy.typing import NDArray

from newsweave.storage.vectors import Vectors

_WORD_BITS = 64
_FAR = np.iinfo(np.uint16).max


class Signs:
    """On which side of the `centre` each vector lies, in each dimension."""

    def __init__(self, centre: Vectors, capacity: int) -> None:
        self._centre = centre
        # A row for each word, so that numpy's inner loops run over the articles.
        self._words = np.zeros((-(-len(centre) // _WORD_BITS), capacity), np.uint64)

    def put(self, start: int, vectors: Vectors) -> None:
        self._words[:, start : start + len(vectors)] = self._packed(vectors).T

    def distances(self, vector: Vectors, start: int, end: int) -> NDArray[np.uint16]:
        """In how many signs each of these rows differs from the vector."""
        total = np.zeros(end - start, np.uint16)
        for stored, asked in zip(self._words, self._packed(vector[None])[0], strict=True):
            total += np.bitwise_count(stored[start:end] ^ asked)
        return total

    def _packed(self, vectors: Vectors) -> NDArray[np.uint64]:
        bits = np.zeros((len(vectors), len(self._words) * _WORD_BITS), np.bool_)
        np.greater(vectors, self._centre, out=bits[:, : len(self._centre)])
        return np.packbits(bits, axis=1).view(np.uint64)


def shortlist(distances: NDArray[np.uint16], allowed: NDArray[np.bool_], size: int) -> NDArray[np.intp]:
    """The nearest `size` of the allowed rows, and those that tie with the last."""
    if len(distances) <= size:
        return allowed.nonzero()[0]
    masked = distances | (~allowed * np.uint16(_FAR))
    furthest = min(np.partition(masked, size)[size], _FAR - 1)
    return np.flatnonzero(masked <= furthest)
