"""What is being seen and read right now: counts by article that fade at several speeds."""

import threading
from collections.abc import Iterable, Sequence
from itertools import repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

HALF_LIVES = {"5m": 5, "15m": 15, "1h": 60, "4h": 240, "24h": 1_440}
# `CHANCES` is the clicks that an article would get if each list got one, at random.
CLICKS, IMPRESSIONS, CHANCES = range(3)
SPANS = {name: place for place, name in enumerate(HALF_LIVES)}
REBASE_MINUTES = 600
FADED = 1e-3
_MINUTES = np.array(list(HALF_LIVES.values()), np.float64)
_UNSEEN = 0


class Tally(NamedTuple):
    """`counts` is by article, kind of count and half-life; `totals` is its sum over all articles."""

    counts: NDArray[np.float64]
    totals: NDArray[np.float64]
    minutes_since_click: NDArray[np.float64]


class Activity:
    """Counts are kept as of one base minute, so adding takes no decay and their order does not matter."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._base = 0.0
        self._ids = [""]
        self._rows: dict[str, int] = {}
        self._counts = np.zeros((1, 3, len(HALF_LIVES)))
        self._totals = np.zeros((3, len(HALF_LIVES)))
        self._last_click = np.zeros(1)
        # Counts only grow, so the most clicked are among the last answer and what was clicked since.
        self._contenders: dict[tuple[int, str], tuple[NDArray[np.intp], set[int]]] = {}

    def add(self, article_ids: Sequence[str], minutes: ArrayLike, amounts: ArrayLike) -> None:
        """`minutes` and the three `amounts` are given once for all the articles, or for each."""
        with self._lock:
            self._add(article_ids, minutes, amounts)

    def replace(self, article_ids: Sequence[str], minutes: ArrayLike, amounts: ArrayLike) -> None:
        """Like `add`, but forgets these articles' earlier counts."""
        with self._lock:
            rows = self._find(set(article_ids))
            self._totals = np.maximum(self._totals - self._counts[rows].sum(axis=0), 0)
            self._counts[rows] = 0
            self._contenders.clear()
            self._add(article_ids, minutes, amounts)

    def read(self, article_ids: Iterable[str], now: float) -> Tally:
        with self._lock:
            rows, fading = self._find(article_ids), self._fading(now // 60)
            since = np.maximum(now // 60 - self._last_click[rows], 0)
            return Tally(self._counts.take(rows, axis=0) * fading, self._totals * fading, since)

    def site_clicks(self, half_life: str, now: float) -> float:
        with self._lock:
            span = SPANS[half_life]
            return float(self._totals[CLICKS, span] * self._fading(now // 60)[span])

    def leaders(self, count: int, half_life: str, now: float) -> tuple[list[str], list[float]]:
        """The most clicked articles, and their clicks. The first has most."""
        with self._lock:
            # Rounded up, so that there are only a few keys.
            span, key = SPANS[half_life], (kept := 1 << (count - 1).bit_length(), half_life)
            rows, clicked = self._contenders.get(key) or (np.arange(len(self._ids)), {_UNSEEN})
            if clicked:
                rows = np.union1d(rows, list(clicked))
                clicks = self._counts[rows, CLICKS, span]
                best = np.lexsort((rows, -clicks))[:kept]
                rows = rows[best[clicks[best] > 0]]
                self._contenders[key] = rows, set()
            faded = self._counts[rows[:count], CLICKS, span] * self._fading(now // 60)[span]
            return list(map(self._ids.__getitem__, rows[:count].tolist())), faded.tolist()

    def _add(self, article_ids: Sequence[str], minutes: ArrayLike, amounts: ArrayLike) -> None:
        if not article_ids:
            return
        when, amount = np.asarray(minutes, np.float64).reshape(-1), np.asarray(amounts).reshape(-1, 3)
        if (latest := when.max()) > self._base + REBASE_MINUTES:
            self._rebase(latest)
        rows = self._make_rows(article_ids)
        weighted = np.empty((len(rows), *self._totals.shape))
        weighted[:] = amount[:, :, None] * 2 ** ((when[:, None, None] - self._base) / _MINUTES)
        np.add.at(self._counts, rows, weighted)
        np.maximum.at(self._last_click, rows, np.where(amount[:, CLICKS] > 0, when, 0))
        self._totals += weighted.sum(axis=0)
        clicked = rows[weighted[:, CLICKS, -1] > 0].tolist()
        for _, since in self._contenders.values():
            since.update(clicked)

    def _fading(self, minute: float) -> NDArray[np.float64]:
        return 0.5 ** (max(minute - self._base, 0) / _MINUTES)

    def _find(self, article_ids: Iterable[str]) -> NDArray[np.intp]:
        return np.fromiter(map(self._rows.get, article_ids, repeat(_UNSEEN)), np.intp)

    def _make_rows(self, article_ids: Sequence[str]) -> NDArray[np.intp]:
        for each in article_ids:
            if each not in self._rows:
                self._rows[each] = len(self._ids)
                self._ids.append(each)
        if len(self._ids) > len(self._counts):
            self._counts = np.pad(self._counts, [(0, len(self._ids)), (0, 0), (0, 0)])
            self._last_click = np.pad(self._last_click, (0, len(self._ids)))
        return self._find(article_ids)

    def _rebase(self, minute: float) -> None:
        """Keeps the numbers in range, and drops the articles that have faded away."""
        fading, self._base = self._fading(minute), minute
        counts = self._counts * fading
        kept = [_UNSEEN, *np.flatnonzero(counts.max(axis=(1, 2)) > FADED).tolist()]
        self._counts, self._last_click, self._totals = (
            counts[kept],
            self._last_click[kept],
            self._totals * fading,
        )
        self._ids = [self._ids[row] for row in kept]
        self._contenders.clear()
        self._rows = {each: row for row, each in enumerate(self._ids) if row != _UNSEEN}
