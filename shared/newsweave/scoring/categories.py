"""Categories as numbers, at two levels: the section of "sport/tennis" is "sport"."""

from collections.abc import Sequence
from functools import lru_cache
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from newsweave.storage.entries import Entry

LEVELS = ("section", "category")
Codes = NDArray[np.int64]


def category_codes(entries: Sequence[Entry | None]) -> Codes:
    """A row for each level, and a column for each article."""
    return (
        np.array([_codes(entry and entry.article.category) for entry in entries], np.int64).reshape(-1, 2).T
    )


def same_category(first: Codes, second: Codes) -> NDArray[np.bool_]:
    """By level, article of the first and article of the second. No category matches nothing."""
    same: NDArray[np.bool_] = first[:, :, None] == np.where(second, second, -1)[:, None]
    return same


@lru_cache(maxsize=10_000)
def _codes(category: str | None) -> tuple[int, int]:
    name = (category or "").casefold().encode()
    return crc32(name.partition(b"/")[0]), crc32(name)
