"""What a reader has had of a story, remembered between their feeds."""

import threading
from dataclasses import dataclass
from functools import cached_property

from cachetools import LRUCache

from newsweave.fusion.whats_new import Reading
from newsweave.ranking.stories import Story
from newsweave.storage.lookup import Lookup
from newsweave.storage.members import Member

REMEMBERED = 10_000


@dataclass(frozen=True)
class ReadStory:
    """Readers who clicked the same articles at the same stage of the story have the same `key`."""

    story: Story
    clicked: tuple[Member, ...]
    last_click: float
    lookup: Lookup

    @cached_property
    def key(self) -> object:
        members = self.story.members
        return members, self.clicked, sum([each.placed_at <= self.last_click for each in members])

    @cached_property
    def reading(self) -> Reading:
        clicked = self.lookup.entries(each.id for each in self.clicked)
        return Reading(list(clicked.values()), self.last_click, self.story.entries(self.lookup))


class News:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._verdicts: LRUCache[object, bool] = LRUCache(REMEMBERED)

    def is_news(self, focal: Member, visit: ReadStory) -> bool:
        key = focal, visit.key
        with self._lock:
            verdict = self._verdicts.get(key)
        if verdict is None:
            reading = visit.reading
            verdict = any(entry.id == focal.id and reading.is_news(entry) for entry in reading.story)
            with self._lock:
                self._verdicts[key] = verdict
        return verdict
