"""Sentiment classes for data that has none. They serve the diversity metrics only."""

from collections.abc import Mapping

import numpy as np

from newsweave.evaluation.ranking.vectors import CachedEncoder
from newsweave.storage.entries import Entry
from newsweave.storage.vectors import unit

GOOD = [
    "Wonderful news: a happy success",
    "Joy and celebration after a great win",
    "A beautiful, inspiring story",
]
BAD = ["Terrible news: a sad failure", "Grief and anger after a deadly attack", "An awful, frightening story"]
NEUTRAL_WITHIN = 0.05


def estimated_sentiments(encoder: CachedEncoder, entries: Mapping[str, Entry]) -> dict[str, str]:
    """Places each article between good and bad news in the encoder's space, so any language will do."""
    axis = unit(np.mean(encoder.encode(GOOD), axis=0) - np.mean(encoder.encode(BAD), axis=0))
    leanings = {each: float(entry.semantic @ axis) for each, entry in entries.items()}
    return {
        each: "neutral" if abs(leaning) < NEUTRAL_WITHIN else "positive" if leaning > 0 else "negative"
        for each, leaning in leanings.items()
    }
