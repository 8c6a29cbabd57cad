"""The text of cards, ready to send. Most readers get the same, so it is rendered once."""

import threading
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from math import inf
from typing import Any

from cachetools import LRUCache
from pydantic_core import to_json
from sqlalchemy import select

from newsweave.fusion.current import Current, current_narratives
from newsweave.fusion.references import narrative_id, reference_set
from newsweave.ranking.readings import ReadStory
from newsweave.ranking.stories import Story
from newsweave.schemas.narrative import Narrative
from newsweave.storage.lookup import Lookup
from newsweave.storage.members import Member
from newsweave.storage.prepared import Prepared, among
from newsweave.storage.roster import Roster
from newsweave.storage.tables.narratives import narratives

MAX_BYTES = 192 * 2**20
MAX_PERSONAL_BYTES = 8 * 2**20
OVERHEAD_BYTES = 600

_REVISIONS = Prepared(select(narratives.c.id, narratives.c.revision).where(among(narratives.c.id, "ids")))


@dataclass(frozen=True, slots=True)
class Text:
    """`article` and `narrative` are JSON."""

    article_id: str
    article: bytes
    narrative: bytes
    narrative_id: str
    revision: int
    method: str
    whats_new: bool
    is_stored: bool
    valid_until: float
    cited: dict[str, int]

    @property
    def size(self) -> int:
        return OVERHEAD_BYTES + len(self.article) + len(self.narrative)

    def holds(self, stored_revision: int | None, now: float) -> bool:
        """Extracts are numbered after the stored narrative, and are then stored as they were served."""
        if stored_revision is None:
            return now < self.valid_until and not self.is_stored
        return now < self.valid_until and self.revision - stored_revision in (0, int(not self.is_stored))


class Texts:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        # One for each focal article, with the story's members that it was rendered from.
        self._shared: LRUCache[str, tuple[object, Text]] = LRUCache(MAX_BYTES, _size)
        # For readers who have read the story, or may not see all of it.
        self._personal: LRUCache[object, tuple[object, Text]] = LRUCache(MAX_PERSONAL_BYTES, _size)

    def of(
        self, focals: Mapping[Member, Story], visits: Mapping[str, ReadStory], lookup: Lookup
    ) -> dict[Member, Text]:
        """`visits` are by story. An article that was withdrawn or retracted just now is missing."""
        tx, found = lookup.tx, {}
        stored: dict[str, int] = dict(tx.run(_REVISIONS, ids=[narrative_id(focal) for focal in focals]))
        places = {
            focal: self._place(focal, story, visits.get(focal.story_id)) for focal, story in focals.items()
        }
        with self._lock:
            for focal, (cache, key) in places.items():
                members, text = cache.get(key, (None, None))
                if members == focals[focal].members and text.holds(stored.get(text.narrative_id), tx.now):
                    found[focal] = text
        if missing := {focal: story for focal, story in focals.items() if focal not in found}:
            rendered = dict(_render(missing, visits, lookup))
            with self._lock:
                for focal, text in rendered.items():
                    cache, key = places[focal]
                    cache[key] = focals[focal].members, text
            found |= rendered
        return found

    def forget_gone(self, roster: Roster) -> None:
        with self._lock:
            for article_id in self._shared.keys() - roster.ids:
                del self._shared[article_id]

    def _place(
        self, focal: Member, story: Story, visit: ReadStory | None
    ) -> tuple[LRUCache[Any, Any], object]:
        if visit or not story.is_whole:
            return self._personal, (focal, visit.key if visit else story.members)
        return self._shared, focal.id


def _render(
    focals: Mapping[Member, Story], visits: Mapping[str, ReadStory], lookup: Lookup
) -> Iterator[tuple[Member, Text]]:
    lookup.entries(each.id for story in focals.values() for each in story.members)  # One query for all.
    heads, references, whole = {}, {}, set()
    for focal, story in focals.items():
        visit = visits.get(focal.story_id)
        entries = visit.reading.story if visit else story.entries(lookup)
        if len(entries) == len(story.members):
            whole.add(focal)
        for entry in (each for each in entries if each.id == focal.id):
            heads[narrative_id(focal)] = focal
            references[narrative_id(focal)] = reference_set(entry, entries)
    personal = {key for key, focal in heads.items() if not focals[focal].is_shared_under(focal)}
    for key, current in current_narratives(lookup.tx, references, personal).items():
        narrative, now = current.narrative, lookup.tx.now
        if visit := visits.get(narrative.story_id):
            narrative = visit.reading.retold(narrative, current.references)
        text = _text(current, narrative)
        # One that lacks a source, which came or went in this very moment, serves this request alone.
        yield heads[key], text if heads[key] in whole else replace(text, valid_until=now)


def _text(current: Current, narrative: Narrative) -> Text:
    # A later report or a fact check may lead in place of the article that was ranked.
    lead = next(each for each in current.references if each.id == narrative.sources[0])
    return Text(
        lead.id,
        to_json(lead.for_readers),
        to_json(narrative),
        narrative.id,
        narrative.revision,
        narrative.method,
        narrative.whats_new,
        current.is_stored,
        inf,
        {each.id: each.revision for each in narrative.citations},
    )


def _size(kept: tuple[object, Text]) -> int:
    return kept[1].size
