"""A reader's interests in the text encoder's space, which takes no training."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from newsweave.storage.entries import Entry, dual_level
from newsweave.storage.members import Member
from newsweave.storage.readers import CLICK_DECAY, Reader
from newsweave.storage.sheet import Sheet
from newsweave.storage.vectors import Vectors, unit

# Short phrases lie further from articles than articles do from each other.
STATED_WEIGHT = 1.3
OLDEST_CLICK_WEIGHT = 0.7
LLM_TOPICS_WEIGHT = 0.5


@dataclass(frozen=True)
class Taste:
    """The dual-level mean, and a vector for each single interest, which the mean would blur."""

    mean: Vectors
    interests: Vectors
    origins: list[str | Entry | Member]

    def overall(self, articles: Vectors) -> Vectors:
        """GNR equation 2."""
        return articles @ self.mean


def taste_of(reader: Reader, clicked: Sequence[Entry]) -> Taste | None:
    """None for a reader of whom nothing is known. `clicked` is newest first."""
    return taste_from(reader, clicked, Sheet.of(clicked) if clicked else None)


def taste_from(reader: Reader, clicked: Sequence[Entry | Member], sheet: Sheet | None) -> Taste | None:
    """As `taste_of`, where the clicked articles' vectors are already in a sheet."""
    means: Vectors | None = None
    interests = []
    if stated := reader.interests.get("stated"):
        means = np.tile(stated.vectors.sum(axis=0), (2, 1))
        interests.append(STATED_WEIGHT * stated.vectors)
    if sheet and sheet.size:
        recency = CLICK_DECAY ** np.arange(sheet.size, dtype=np.float32)
        read = (recency @ sheet.views.reshape(sheet.size, -1)).reshape(2, -1)
        means = read if means is None else means + read
        interests.append((OLDEST_CLICK_WEIGHT + (1 - OLDEST_CLICK_WEIGHT) * recency)[:, None] * sheet.dual())
    if means is None:
        return None
    semantic, theme = unit(means)
    if "llm" in reader.interests:
        theme = unit(theme + LLM_TOPICS_WEIGHT * unit(reader.interests["llm"].vectors.sum(axis=0)))
    origins: list[str | Entry | Member] = [*reader.phrases("stated"), *clicked]
    return Taste(dual_level(semantic, theme), np.concatenate(interests), origins)
