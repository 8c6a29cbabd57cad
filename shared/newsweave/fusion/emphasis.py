"""How interests weigh on the choice of a narrative's sentences."""

from collections.abc import Sequence

import numpy as np

from newsweave.storage.entries import Entry
from newsweave.storage.vectors import Encode

# What a cosine of 1 with an interest adds to a sentence's value.
INTEREST_WEIGHT = 2


def emphasis(references: Sequence[Entry], interests: Sequence[str], encode: Encode) -> dict[str, float]:
    """For `plan`, by each sentence's text."""
    texts = [passage.text for entry in references for passage in entry.passages]
    if not (texts and interests):
        return {}
    match = (encode(texts) @ encode(interests).T).max(axis=1)
    return dict(zip(texts, (INTEREST_WEIGHT * np.maximum(match - np.median(match), 0)).tolist(), strict=True))
