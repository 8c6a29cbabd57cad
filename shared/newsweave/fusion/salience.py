"""How close a choice of sentences comes to what an editor would write from the reference set.

A regression gives the chance that the editor uses each word, and each pair of neighbouring words: each
"gram". From these follows the ROUGE that any choice can expect.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from zlib import crc32

import numpy as np
from numpy.typing import ArrayLike, NDArray

from newsweave.storage.entries import Entry
from newsweave.text.words import CALENDAR_WORDS, FUNCTION_WORDS, stem, word_set, words

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

# Logistic regressions on `Salience.features`, for words and for pairs, from
# `newsweave eval narratives --refit`.
WEIGHTS = np.array([
    [-2.07, 1.09, 0.65, -0.08, 0.94, 0.48, 0.38, -0.06, 1.04,
     0.56, 0.5, 0.54, 0.42, 1.31, 2.61, 0.22, -2.66, -1.06],
    [-1.13, 1.41, 0.0, 0.74, 1.18, 0.56, 0.47, -0.29, -1.12,
     0.49, 0.52, 0.1, -0.07, 0.22, 0.6, -0.24, -4.72, 0.0],
])  # fmt: skip
PAIR_WORTH = 0.7
# An editor writes more from more material: this share of its words, within these bounds.
SUMMARY_SHARE = 0.35
SUMMARY_WORDS = (20, 100)

_PLAIN, _NAME, _FIGURE, _DATE, _FUNCTION, _COMMONEST, _THE, _SPEECH, _NO_WORD = range(9)
_KINDS = (
    dict.fromkeys(FUNCTION_WORDS, _FUNCTION)
    | dict.fromkeys(CALENDAR_WORDS, _DATE)
    | dict.fromkeys(word_set("a of to and in"), _COMMONEST)
    | dict.fromkeys(word_set("said says he i we you it mr"), _SPEECH)
    | {"the": _THE}
)
_ONE_HOT = np.eye(_NO_WORD + 1)[:, _NAME:_NO_WORD]


@lru_cache(maxsize=5_000)
def grams(text: str) -> Integers:
    """Four rows: each gram's hash, the how-manyth use of it this is, and the kinds of its two words."""
    found = list(map(_word, words(text.replace("-", " "))))
    columns = [(code, kind, _NO_WORD) for code, kind in found]
    columns += [((a + 1) << 31 | b, kind, other) for (a, kind), (b, other) in pairwise(found)]
    uses: dict[int, int] = {}
    rows: list[int] = []
    for code, kind, other in columns:
        use = uses[code] = uses.get(code, 0) + 1
        rows += code, use, kind, other
    return np.array(rows, np.int64).reshape(-1, 4).T


@lru_cache(maxsize=50_000)
def _word(word: str) -> tuple[int, int]:
    kind = _FIGURE if word[0].isdigit() else _NAME if word[0].isupper() else _PLAIN
    return crc32(stem(word).encode()) >> 1, _KINDS.get(word.lower(), kind)


class Salience:
    """What several sources say, say first, and say in their titles is what the story is about.

    `offered` are the sentences to choose from, each with its source and its place among the source's.
    """

    def __init__(self, offered: Sequence[tuple[Entry, int, str]]) -> None:
        entries = list(dict.fromkeys(entry for entry, _, _ in offered))
        parts = [grams(text) for _, _, text in offered]
        hashes, self._use, first, second = np.concatenate(parts, axis=1)
        self.hashes, example, self._gram = np.unique(hashes, return_index=True, return_inverse=True)
        self._sentences = len(parts)
        self._sentence = np.repeat(np.arange(len(parts)), [part.shape[1] for part in parts])
        self.is_pair = second[example] != _NO_WORD
        self._lengths = self._by_sentence(second == _NO_WORD)
        self.uses = np.bincount(self._gram)

        source = np.array([entries.index(entry) for entry, _, _ in offered])[self._sentence]
        in_source = np.zeros((len(entries), len(self.hashes)))
        in_source[source, self._gram] = 1
        sources = in_source.sum(axis=0)
        titles = self._count_of(np.concatenate([_distinct(entry.article.title) for entry in entries]))
        is_content = (first <= _FIGURE) & (second == _NO_WORD)
        is_echoed = is_content * ((sources + titles)[self._gram] > 1)
        centrality = self._by_sentence(is_echoed) / np.maximum(self._by_sentence(is_content), 1)
        earliness = -np.log1p([place for _, place, _ in offered])
        best_sentence = np.full((2, len(self.hashes)), -np.inf)
        for best, each in zip(best_sentence, (centrality, earliness), strict=True):
            np.maximum.at(best, self._gram, each[self._sentence])
        self._is_content = is_content[example]
        self._features = np.column_stack(
            [
                np.ones(len(self.hashes)),
                np.log(self.uses),
                np.log(self.uses) * self._is_content,
                sources / len(entries),
                np.log1p(titles),
                *best_sentence,
                np.full(len(self.hashes), np.log1p(self._lengths.sum())),
                np.full(len(self.hashes), 1 / len(entries)),
                _ONE_HOT[first[example]] + _ONE_HOT[second[example]],
            ]
        )
        weights = WEIGHTS[self.is_pair.astype(np.intp)]
        self._odds = (self._features * weights[:, :-2]).sum(axis=1)[self._gram]
        self._again = (weights[:, -2] + weights[:, -1] * self._is_content)[self._gram]
        self._worth = np.where(self.is_pair, PAIR_WORTH, 1)[self._gram]
        self._said = np.zeros(len(self.hashes), np.int64)
        self._coverage = 0.0
        self._length = min(max(SUMMARY_SHARE * self._lengths.sum(), SUMMARY_WORDS[0]), SUMMARY_WORDS[1])

    def features(self, use: int) -> Floats:
        """A row for each gram, for the chance that the editor writes it at least `use` times."""
        again = np.full(len(self.hashes), np.log(use))
        return np.column_stack([self._features, again, again * self._is_content])

    def gains(self) -> Floats:
        """How much each sentence would add to the expected F1 of those that have been told."""
        after = (self._coverage + self._added()) / (self._length + self._lengths)
        gains: Floats = 2 * (after - self._coverage / self._length)
        return gains

    def tell(self, sentence: int) -> None:
        self._coverage += self._added()[sentence]
        self._length += self._lengths[sentence]
        np.add.at(self._said, self._gram[self._sentence == sentence], 1)

    def _added(self) -> Floats:
        odds = self._odds + self._again * np.log(self._said[self._gram] + self._use)
        return self._by_sentence(self._worth / (1 + np.exp(-odds)))

    def _by_sentence(self, values: ArrayLike) -> Floats:
        return np.asarray(np.bincount(self._sentence, values, self._sentences), np.float64)

    def _count_of(self, hashes: Integers) -> Integers:
        """How often each gram is among `hashes`."""
        ordered = np.sort(hashes)
        return np.searchsorted(ordered, self.hashes, "right") - np.searchsorted(ordered, self.hashes)


def _distinct(text: str) -> Integers:
    hashes, use, _, _ = grams(text)
    distinct: Integers = hashes[use == 1]
    return distinct
