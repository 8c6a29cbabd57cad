"""A reader's interests in the text encoder's space, which takes no training."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from newsweave.storage.entries import Entry, dual_level
from newsweave.storage.readers import CLICK_DECAY, Reader
from newsweave.storage.vectors import Vectors, unit

# Short phrases lie further from articles than articles do from each other.
STATED_WEIGHT = 1.3
OLDEST_CLICK_WEIGHT = 0.7
LLM_TOPICS_WEIGHT = 0.5


@dataclass(frozen=True)
class Taste:
    """One vector a view, and one for each single interest, which the mean would blur."""

    semantic: Vectors
    theme: Vectors
    interests: Vectors
    origins: list[str | Entry]

    def overall(self, articles: Vectors) -> Vectors:
        """GNR equation 2."""
        return articles @ dual_level(self.semantic, self.theme)


def taste_of(reader: Reader, clicked: Sequence[Entry]) -> Taste | None:
    """None for a reader of whom nothing is known. `clicked` is newest first."""
    stated = list(reader.interests["stated"].vectors) if "stated" in reader.interests else []
    if not (stated or clicked):
        return None
    recency = CLICK_DECAY ** np.arange(len(clicked), dtype=np.float32)
    weights = np.concatenate([np.ones(len(stated), np.float32), recency])
    semantic = unit(weights @ np.array(stated + [entry.semantic for entry in clicked]))
    theme = unit(weights @ np.array(stated + [entry.theme for entry in clicked]))
    if "llm" in reader.interests:
        theme = unit(theme + LLM_TOPICS_WEIGHT * unit(reader.interests["llm"].vectors.sum(axis=0)))
    strength = OLDEST_CLICK_WEIGHT + (1 - OLDEST_CLICK_WEIGHT) * weights
    strength[: len(stated)] = STATED_WEIGHT
    interests = strength[:, None] * np.array(stated + [entry.dual for entry in clicked])
    return Taste(semantic, theme, interests, [*reader.phrases("stated"), *clicked])
