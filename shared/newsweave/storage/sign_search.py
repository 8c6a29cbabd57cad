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


def distances(stored: Words, asked: Words) -> NDArray[np.uint16]:
    """In how many signs each of the stored differs from the one asked."""
    found = np.empty(stored.shape[1], np.uint16)
    for start in range(0, len(found), _AT_ONCE):
        part = slice(start, start + _AT_ONCE)
        np.add.reduce(np.bitwise_count(stored[:, part] ^ asked), dtype=np.uint16, out=found[part])
    return found


def shortlist(distances: NDArray[np.uint16], allowed: NDArray[np.bool_], size: int) -> NDArray[np.intp]:
    """The places of the nearest `size` that are allowed, and of those that tie with the last."""
    if len(distances) <= size:
        return allowed.nonzero()[0]
    masked = distances | (~allowed * np.uint16(_FAR))
    places: NDArray[np.intp] = (masked <= min(np.partition(masked, size)[size], _FAR - 1)).nonzero()[0]
    return places
