"""A shortlist of near vectors from one bit a dimension, at a hundredth of the cost of an exact scan."""

import numpy as np
from numpy.typing import NDArray

from newsweave.storage.vectors import Vectors

# A row for each word, so that numpy's inner loops run over the articles.
Words = NDArray[np.uint64]
_WORD_BITS = 64
_FAR = np.iinfo(np.uint16).max
# So many stay in the processor's cache from one step to the next.
_AT_ONCE = 8_192


def signs_of(vectors: Vectors, centre: Vectors) -> Words:
    """On which side of the centre each vector lies, in each dimension."""
    bits = np.zeros((len(vectors), -(-len(centre) // _WORD_BITS) * _WORD_BITS), np.bool_)
    np.greater(vectors, centre, out=bits[:, : len(centre)])
    return np.packbits(bits, axis=1).view(np.uint64).T


def shortlist(stored: Words, asked: Words, allowed: NDArray[np.bool_], size: int) -> NDArray[np.intp]:
    """The places of the `size` allowed ones that differ in fewest signs, and of ties with the last."""
    if len(allowed) <= size:
        return allowed.nonzero()[0]
    distances = ~allowed * np.uint16(_FAR)
    for start in range(0, len(allowed), _AT_ONCE):
        part = slice(start, start + _AT_ONCE)
        distances[part] |= np.add.reduce(np.bitwise_count(stored[:, part] ^ asked), dtype=np.uint16)
    furthest = min(np.partition(distances, size)[size], _FAR - 1)
    places: NDArray[np.intp] = (distances <= furthest).nonzero()[0]
    return places
