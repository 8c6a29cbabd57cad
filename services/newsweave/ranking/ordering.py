"""From scores to a page: pins, the reader's best, what matters to everyone, and something new."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from newsweave.config.ranking import RankingSettings
from newsweave.ranking.appeal import Slate
from newsweave.storage.entries import Entry

Slot = Literal["pinned", "personal", "impersonal", "exploring"]
# An article is explored while it is under a day behind the latest news, and has had fewer impressions.
EXPLORED_FRESHNESS = 0.7
EXPLORED_IMPRESSIONS = 50
# At a diversity of one half, a repeated category or source costs this share of the range of scores.
REPEAT_COST = 0.1


def page(
    entries: Sequence[Entry], slate: Slate, pins: Sequence[str], limit: int, settings: RankingSettings
) -> dict[int, Slot]:
    """Places in the slate, in the order shown, one a story."""
    chosen = _Page(entries, limit, settings.diversity)
    places = {entry.id: place for place, entry in enumerate(entries)}
    for pin in pins:
        if pin in places:
            chosen.add(places[pin], "pinned")
    exploring = int(limit * settings.exploration_share + 0.5)
    impersonal = int(limit * settings.impersonal_share)
    chosen.fill(slate.scores, limit - exploring - impersonal, "personal")
    chosen.fill(slate.impersonal_scores, limit - exploring, "impersonal")
    for place in _least_seen(entries, slate):
        chosen.add(place, "exploring")
    chosen.fill(slate.scores, limit, "personal")
    return chosen.slots


def _least_seen(entries: Sequence[Entry], slate: Slate) -> list[int]:
    """The new articles that few have seen, and this reader has not. Ties go to the newest."""
    is_new = (slate.column("freshness") >= EXPLORED_FRESHNESS) & (slate.impressions < EXPLORED_IMPRESSIONS)
    places: list[int] = np.flatnonzero(is_new & (slate.column("times_shown") == 0)).tolist()
    seen = slate.impressions.tolist()
    return sorted(places, key=lambda place: (round(seen[place]), -entries[place].published_at))


class _Page:
    def __init__(self, entries: Sequence[Entry], limit: int, diversity: float) -> None:
        self.slots: dict[int, Slot] = {}
        self._entries = entries
        self._limit = limit
        self._cost = REPEAT_COST * diversity / max(1 - diversity, 1e-3)
        self._stories: set[str] = set()
        self._repeats: Counter[tuple[str, str]] = Counter()

    def add(self, place: int, slot: Slot) -> None:
        entry = self._entries[place]
        if len(self.slots) < self._limit and entry.story_id not in self._stories:
            self.slots[place] = slot
            self._stories.add(entry.story_id)
            self._repeats.update(_kinds(entry))

    def fill(self, scores: NDArray[np.float64], size: int, slot: Slot) -> None:
        """Adds the best, less the cost of what they repeat, until the page has `size` cards."""
        entries, values, cost = self._entries, scores.tolist(), self._cost * np.ptp(scores)
        ranked = sorted(
            range(len(entries)), key=lambda at: (values[at], entries[at].published_at), reverse=True
        )
        while len(self.slots) < size:
            best, best_value = None, -np.inf
            for place in ranked:
                if values[place] <= best_value:
                    break
                if entries[place].story_id not in self._stories:
                    value = values[place] - cost * sum(self._repeats[kind] for kind in _kinds(entries[place]))
                    if value > best_value:
                        best, best_value = place, value
            if best is None:
                return
            self.add(best, slot)


def _kinds(entry: Entry) -> list[tuple[str, str]]:
    kinds = {"section": (entry.article.category or "").partition("/")[0], "source": entry.article.source}
    return [(kind, name) for kind, name in kinds.items() if name]
