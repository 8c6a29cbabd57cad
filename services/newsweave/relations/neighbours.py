"""The earlier articles whose stories an arrival is compared with."""

from collections.abc import Sequence

import numpy as np

from newsweave.config.durations import DAY
from newsweave.storage.entries import Entry

NEIGHBOURS = 10
MIN_SIMILARITY = 0.25
STORY_SPAN = 21 * DAY


class Neighbourhood:
    """An exact search among the given articles, so that a batch is placed as if it came one by one."""

    def __init__(self, placed: Sequence[Entry], arrivals: Sequence[Entry]) -> None:
        self._entries = [*placed, *arrivals]
        self._placed = len(placed)
        self._vectors = np.array([entry.semantic for entry in self._entries])
        self._times = np.array([entry.published_at for entry in self._entries])

    def before(self, arrival: int) -> list[Entry]:
        """The neighbours of the arrival at this position, nearest first."""
        end = self._placed + arrival
        similarity = self._vectors[:end] @ self._vectors[end]
        in_span = np.abs(self._times[:end] - self._times[end]) <= STORY_SPAN
        near = np.flatnonzero(in_span & (similarity >= MIN_SIMILARITY))
        return [
            self._entries[each] for each in near[np.argsort(-similarity[near], kind="stable")[:NEIGHBOURS]]
        ]
