"""The metrics of the survey of LLM news recommenders, section V-B, for one list."""

from collections.abc import Mapping, Sequence
from math import log2

import numpy as np
from numpy.typing import NDArray

from newsweave.scoring.accuracy import auc

CUTS = (5, 10)
ASPECTS = ("category", "sentiment")
ACCURACY = ["auc", "mrr", *(f"{name}@{k}" for k in CUTS for name in ("ndcg", "recall", "hit", "precision"))]
BREADTH = [
    f"{aspect}_{name}@{k}" for aspect in ASPECTS for k in CUTS for name in ("diversity", "personalization")
]


class Aspect:
    """Articles' classes in one respect, as numbers."""

    def __init__(self, classes: Mapping[str, str]) -> None:
        numbers = {name: number for number, name in enumerate(sorted(set(classes.values())))}
        self.size = len(numbers)
        self._numbers = {each: numbers[name] for each, name in classes.items()}

    def shares(self, article_ids: Sequence[str]) -> NDArray[np.float64] | None:
        known = [self._numbers[each] for each in article_ids if each in self._numbers]
        return np.bincount(known, minlength=self.size) / len(known) if known else None


def accuracy(scores: NDArray[np.float32], labels: NDArray[np.bool_], order: NDArray[np.intp]) -> list[float]:
    """In the order of `ACCURACY`. MRR counts the first click only, as in equation 6."""
    ranks = np.flatnonzero(labels[order]).tolist()
    found = [auc(scores, labels), 1 / (ranks[0] + 1)]
    for k in CUTS:
        hits = [rank for rank in ranks if rank < k]
        ndcg = _gain(hits) / _gain(range(min(k, len(ranks))))
        found += [ndcg, len(hits) / len(ranks), float(bool(hits)), len(hits) / min(k, len(order))]
    return found


def diversity(shares: NDArray[np.float64] | None) -> float:
    """Equation 8: entropy, as a share of the most that there could be."""
    if shares is None or len(shares) < 2:
        return np.nan
    present = shares[shares > 0]
    return float(-(present @ np.log(present)) / np.log(len(shares)))


def personalization(shown: NDArray[np.float64] | None, read: NDArray[np.float64] | None) -> float:
    """Equation 9: the generalised Jaccard similarity of the two distributions."""
    if shown is None or read is None:
        return np.nan
    return float(np.minimum(shown, read).sum() / np.maximum(shown, read).sum())


def breadth(
    ranked: Sequence[str], aspects: Sequence[Aspect], read: Sequence[NDArray[np.float64] | None]
) -> list[float]:
    """In the order of `BREADTH`. `read` holds the history's shares in each aspect."""
    found = []
    for aspect, history in zip(aspects, read, strict=True):
        for k in CUTS:
            shown = aspect.shares(ranked[:k])
            found += [diversity(shown), personalization(shown, history)]
    return found


def _gain(ranks: Sequence[int]) -> float:
    return sum(1 / log2(rank + 2) for rank in ranks)
