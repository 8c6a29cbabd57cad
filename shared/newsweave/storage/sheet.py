"""What scoring needs of a list of articles, as arrays with a row for each."""

from collections.abc import Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from newsweave.storage.categories import Codes, category_codes
from newsweave.storage.entries import SEMANTIC_WEIGHT, Entry
from newsweave.storage.vectors import Vectors

FACTS = np.dtype(
    [
        ("published", "f8"),
        ("codes", "i8", 2),
        ("title_length", "f4"),
        ("text_length", "f4"),
        ("mix", "f4", 2),
        ("language", "i8"),
    ]
)
_VIEW_WEIGHTS = np.array([SEMANTIC_WEIGHT, 1 - SEMANTIC_WEIGHT], np.float32)


def language_code(language: str) -> int:
    return crc32(language.encode())


class Sheet(NamedTuple):
    """`views` is by article, view and dimension. An article that is not known has only zeros."""

    views: Vectors
    facts: NDArray[np.void]

    @classmethod
    def of(cls, entries: Sequence[Entry]) -> "Sheet":
        """Takes at least one."""
        views = np.array([(entry.semantic, entry.theme) for entry in entries], np.float32)
        articles = [entry.article for entry in entries]
        facts = np.zeros(len(entries), FACTS)
        facts["published"] = [entry.published_at for entry in entries]
        facts["codes"] = [category_codes(each.category) for each in articles]
        facts["language"] = [language_code(entry.language) for entry in entries]
        facts["title_length"] = [len(each.title) for each in articles]
        facts["text_length"] = [len(each.abstract) + len(each.body) for each in articles]
        lengths = np.linalg.norm(_VIEW_WEIGHTS @ views, axis=1, keepdims=True)
        facts["mix"] = _VIEW_WEIGHTS / np.maximum(lengths, 1e-9)
        return cls(views, facts)

    @property
    def size(self) -> int:
        return len(self.facts)

    @property
    def semantic(self) -> Vectors:
        return self.views[:, 0]

    @property
    def theme(self) -> Vectors:
        return self.views[:, 1]

    @property
    def codes(self) -> Codes:
        return np.ascontiguousarray(self.facts["codes"].T)

    def dual(self) -> Vectors:
        """`dual_level` of each article, in one pass."""
        mixed: Vectors = (self.facts["mix"][:, None] @ self.views)[:, 0]
        return mixed

    def first(self, count: int) -> "Sheet":
        return Sheet(self.views[:count], self.facts[:count])

    def take(self, rows: NDArray[np.intp]) -> "Sheet":
        return Sheet(self.views.take(rows, axis=0), self.facts.take(rows))
