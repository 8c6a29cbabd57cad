"""How well scores order one list, and how sure a mean over lists is."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

RESAMPLES = 1_000


class Estimate(NamedTuple):
    mean: float
    low: float
    high: float


def auc(scores: ArrayLike, labels: ArrayLike) -> float:
    """The chance that a clicked article beats an unclicked one. A tie counts half."""
    values, clicked = np.asarray(scores), np.asarray(labels, bool)
    return float((np.sign(values[clicked][:, None] - values[~clicked]).mean() + 1) / 2)


def bootstrap(values: NDArray[np.float64], readers: ArrayLike) -> list[Estimate]:
    """Each column's mean over the rows, with a 95% interval. NaN stands for no value.

    Whole readers are resampled, since one reader's lists are far from independent.
    """
    names, reader = np.unique(np.asarray(readers), return_inverse=True)
    sums, counts = np.zeros((2, len(names), values.shape[1]))
    np.add.at(sums, reader, np.nan_to_num(values))
    np.add.at(counts, reader, ~np.isnan(values))
    random, size = np.random.default_rng(0), len(names)
    draws = (np.bincount(random.integers(size, size=size), minlength=size) for _ in range(RESAMPLES))
    means = [draw @ sums / np.maximum(draw @ counts, 1) for draw in draws]
    low, high = np.percentile(means, [2.5, 97.5], axis=0).tolist()
    return list(map(Estimate, (sums.sum(0) / np.maximum(counts.sum(0), 1)).tolist(), low, high))
