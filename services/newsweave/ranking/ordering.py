"""From scores to a page: pins, the reader's best, what matters to everyone, and something new."""

from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from newsweave.config.ranking import RankingSettings
from newsweave.ranking.appeal import Slate
from newsweave.storage.members import Member

Slot = Literal["pinned", "personal", "impersonal", "exploring"]
# An article is explored while it is under a day behind the latest news, and has had fewer impressions.
EXPLORED_FRESHNESS = 0.7
EXPLORED_IMPRESSIONS = 50
# At a diversity of one half, a repeated category or source costs this share of the range of scores.
REPEAT_COST = 0.1


def page(
    focals: Sequence[Member],
    slate: Slate,
    pins: Sequence[str],
    limit: int,
    settings: RankingSettings,
    confirm: Callable[[Member], bool],
) -> dict[int, Slot]:
    """Places in the slate, in the order shown, one a story. A card that is not confirmed is passed over."""
    chosen = _Page(focals, slate.published, limit, settings.diversity, confirm)
    places = {focal.id: place for place, focal in enumerate(focals)} if pins else {}
    for pin in pins:
        if pin in places:
            chosen.add(places[pin], "pinned")
    exploring = int(limit * settings.exploration_share + 0.5)
    impersonal = int(limit * settings.impersonal_share)
    chosen.fill(slate.scores, limit - exploring - impersonal, "personal")
    chosen.fill(slate.impersonal_scores, limit - exploring, "impersonal")
    for place in _least_seen(slate):
        if len(chosen.slots) == limit:
            break
        chosen.add(place, "exploring")
    chosen.fill(slate.scores, limit, "personal")
    return chosen.slots


def _least_seen(slate: Slate) -> list[int]:
    """The new articles that few have seen, and this reader has not. Ties go to the newest."""
    is_new = (slate.column("freshness") >= EXPLORED_FRESHNESS) & (slate.impressions < EXPLORED_IMPRESSIONS)
    places = (is_new & (slate.column("times_shown") == 0)).nonzero()[0]
    ordered: list[int] = places[
        np.lexsort((-slate.published[places], slate.impressions[places].round()))
    ].tolist()
    return ordered


class _Page:
    def __init__(
        self,
        focals: Sequence[Member],
        published: NDArray[np.float64],
        limit: int,
        diversity: float,
        confirm: Callable[[Member], bool],
    ) -> None:
        self.slots: dict[int, Slot] = {}
        self._focals = focals
        self._published = published
        self._limit = limit
        self._confirm = confirm
        self._cost = REPEAT_COST * diversity / max(1 - diversity, 1e-3)
        self._stories: set[str] = set()
        self._sections: dict[str, int] = {}
        self._sources: dict[str, int] = {}

    def add(self, place: int, slot: Slot) -> None:
        focal = self._focals[place]
        if len(self.slots) < self._limit and focal.story_id not in self._stories and self._confirm(focal):
            self.slots[place] = slot
            self._stories.add(focal.story_id)
            for repeats, name in ((self._sections, focal.section), (self._sources, focal.source)):
                if name:
                    repeats[name] = repeats.get(name, 0) + 1

    def fill(self, scores: NDArray[np.float64], size: int, slot: Slot) -> None:
        """Adds the best, less the cost of what they repeat, until the page has `size` cards."""
        if len(self.slots) >= size:
            return
        scores = scores.round(9)  # Or rounding errors would settle ties, differently each time.
        ranked, values = np.lexsort((-self._published, -scores)).tolist(), scores.tolist()
        cost = self._cost * (values[ranked[0]] - values[ranked[-1]])
        while len(self.slots) < size:
            best, best_value = None, -np.inf
            for place in ranked:
                if values[place] <= best_value:
                    break
                if (focal := self._focals[place]).story_id not in self._stories:
                    repeats = self._sections.get(focal.section, 0) + self._sources.get(focal.source, 0)
                    if (value := values[place] - cost * repeats) > best_value:
                        best, best_value = place, value
            if best is None:
                return
            self.add(best, slot)
            ranked.remove(best)
