"""Replayed lists, held compactly enough to train on."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from newsweave.scoring.features import Evidence
from newsweave.scoring.log import Listing
from newsweave.storage.entries import Entry
from newsweave.storage.readers import RECENT_CLICKS

# The row of an article that is not known.
BLANK = 0


@dataclass(frozen=True, slots=True)
class Example:
    """`history` and `candidates` are rows of a `Corpus`."""

    reader_id: str
    history: NDArray[np.int32]
    candidates: NDArray[np.int32]
    labels: NDArray[np.bool_]
    features: NDArray[np.float32]


class Corpus:
    """The articles' vectors as matrices."""

    def __init__(self, entries: Mapping[str, Entry]) -> None:
        self.entries = list(entries.values())
        self._rows = {each: row for row, each in enumerate(entries, start=BLANK + 1)}
        blank = np.zeros_like(self.entries[0].semantic)
        self.semantic = np.stack([blank, *(entry.semantic for entry in self.entries)])
        self.theme = np.stack([blank, *(entry.theme for entry in self.entries)])
        names = ["", *(entry.article.category or "" for entry in self.entries)]
        self.category = np.unique(names, return_inverse=True)[1]

    @property
    def dimensions(self) -> int:
        return int(self.semantic.shape[1])

    def example(self, listing: Listing, evidence: Evidence) -> Example:
        return Example(
            listing.reader_id,
            self._find(entry.id for entry in evidence.past.clicked[:RECENT_CLICKS]),
            self._find(listing.article_ids),
            np.array(listing.labels),
            evidence.features,
        )

    def _find(self, article_ids: Iterable[str]) -> NDArray[np.int32]:
        return np.array([self._rows.get(each, BLANK) for each in article_ids], np.int32)
