"""Categories as numbers, at two levels: the section of "sport/tennis" is "sport"."""

from functools import lru_cache
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

LEVELS = ("section", "category")
# A row for each level, and a column for each article.
Codes = NDArray[np.int64]


@lru_cache(maxsize=10_000)
def category_codes(category: str | None) -> tuple[int, int]:
    name = (category or "").casefold().encode()
    return crc32(name.partition(b"/")[0]), crc32(name)


def same_category(first: Codes, second: Codes) -> NDArray[np.bool_]:
    """By level, article of the first and article of the second. No category matches nothing."""
    same: NDArray[np.bool_] = first[:, :, None] == np.where(second, second, -1)[:, None]
    return same
