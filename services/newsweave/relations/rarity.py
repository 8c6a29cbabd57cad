"""How rare each word is in the recent news: "Skarvik" tells more than "president"."""

from collections.abc import Collection
from math import log, log1p

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import select

from newsweave.nlp.terms import BUCKETS, Hashes
from newsweave.storage.entries import load_entries
from newsweave.storage.tables.relations import placements, word_counts
from newsweave.storage.transaction import Transaction

# Until this many have been seen, all words weigh much the same.
PRIOR_ARTICLES = 200
REMEMBERED_ARTICLES = 20_000
RECOUNTED_ARTICLES = 2_000


class Rarity:
    def __init__(self, articles: int = 0, counts: bytes = bytes(2 * BUCKETS)) -> None:
        self._articles = articles
        self._counts = np.frombuffer(counts, "<u2").copy()

    @classmethod
    def load(cls, tx: Transaction) -> "Rarity":
        """Without stored counts, as after a change to the stems, the latest articles are counted again."""
        if rows := tx.rows(select(word_counts.c.articles, word_counts.c.counts)):
            return cls(*rows[0])
        rarity = cls()
        latest = select(placements.c.article_id).order_by(placements.c.published_at.desc())
        for entry in load_entries(tx, tx.column(latest.limit(RECOUNTED_ARTICLES)), passages=False).values():
            rarity.count(entry.terms.words)
        return rarity

    def save(self, tx: Transaction) -> None:
        tx.upsert(word_counts, [{"id": 1, "articles": self._articles, "counts": self._counts.tobytes()}])

    def count(self, words: Hashes) -> None:
        self._counts[words] += 1
        self._articles += 1
        if self._articles >= REMEMBERED_ARTICLES:
            self._articles //= 2
            self._counts //= 2

    def highest(self, words: Collection[int]) -> float:
        """The rarest one's weight, from 0 to 1. A local paper's own town soon tells nothing."""
        if not words:
            return 0.0
        return 1 - log1p(min(self._counts[word] for word in words).item()) / log(
            self._articles + PRIOR_ARTICLES
        )

    def weights(self, words: Hashes) -> NDArray[np.float64]:
        """Inverse document frequency."""
        rarity: NDArray[np.float64] = (self._articles + PRIOR_ARTICLES) / (self._counts[words] + 1.0)
        return np.log(rarity)
