"""How rare each word is in the recent news: "Skarvik" tells more than "president"."""

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import select

from newsweave.storage.tables.relations import word_counts
from newsweave.storage.transaction import Transaction
from newsweave.text.terms import BUCKETS, Hashes

# Until this many have been seen, all words weigh much the same.
PRIOR_ARTICLES = 200
REMEMBERED_ARTICLES = 20_000


class Rarity:
    def __init__(self, articles: int = 0, counts: bytes = bytes(2 * BUCKETS)) -> None:
        self._articles = articles
        self._counts = np.frombuffer(counts, "<u2").copy()

    @classmethod
    def load(cls, tx: Transaction) -> "Rarity":
        rows = tx.rows(select(word_counts.c.articles, word_counts.c.counts))
        return cls(*rows[0]) if rows else cls()

    def save(self, tx: Transaction) -> None:
        tx.upsert(word_counts, [{"id": 1, "articles": self._articles, "counts": self._counts.tobytes()}])

    def count(self, words: Hashes) -> None:
        self._counts[words] += 1
        self._articles += 1
        if self._articles >= REMEMBERED_ARTICLES:
            self._articles //= 2
            self._counts //= 2

    def weights(self, words: Hashes) -> NDArray[np.float64]:
        """Inverse document frequency."""
        rarity: NDArray[np.float64] = (self._articles + PRIOR_ARTICLES) / (self._counts[words] + 1.0)
        return np.log(rarity)
