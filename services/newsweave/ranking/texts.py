"""The text of cards, ready to send. Most readers get the same, so it is rendered once."""

import threading
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from math import inf

from cachetools import LRUCache
from pydantic_core import to_json
from sqlalchemy import select

from newsweave.fusion.current import Current, current_narratives
from newsweave.fusion.datelines import dated_from
from newsweave.fusion.references import narrative_id, reference_set
from newsweave.ranking.readings import Visit
from newsweave.ranking.stories import Story
from newsweave.schemas.narrative import Narrative
from newsweave.storage.catalog import Lookup
from newsweave.storage.members import Member
from newsweave.storage.prepared import Prepared, among
from newsweave.storage.tables.narratives import narratives

MAX_BYTES = 192 * 2**20
OVERHEAD_BYTES = 600

_REVISIONS = Prepared(select(narratives.c.id, narratives.c.revision).where(among(narratives.c.id, "ids")))


@dataclass(frozen=True, slots=True)
class Text:
    """`article` and `narrative` are JSON."""

    article: bytes
    narrative: bytes
    narrative_id: str
    revision: int
    method: str
    whats_new: bool
    is_stored: bool
    valid_until: float

    @property
    def size(self) -> int:
        return OVERHEAD_BYTES + len(self.article) + len(self.narrative)

    def holds(self, stored_revision: int, now: float) -> bool:
        """Extracts are numbered after the stored narrative, and are then stored as they were served."""
        return now < self.valid_until and self.revision - stored_revision in (0, int(not self.is_stored))


class Texts:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._rendered: LRUCache[object, Text] = LRUCache(MAX_BYTES, lambda text: text.size)

    def of(
        self, focals: Mapping[Member, Story], visits: Mapping[str, Visit], lookup: Lookup
    ) -> dict[Member, Text]:
        """`visits` are by story. An article that was withdrawn or retracted just now is missing."""
        tx = lookup.tx
        stored: dict[str, int] = dict(tx.run(_REVISIONS, ids=[narrative_id(focal) for focal in focals]))
        keys = {
            focal: (focal, visit.key if (visit := visits.get(focal.story_id)) else story.members)
            for focal, story in focals.items()
        }
        with self._lock:
            found = {
                focal: text
                for focal, key in keys.items()
                if (text := self._rendered.get(key)) and text.holds(stored.get(text.narrative_id, 0), tx.now)
            }
        if missing := {focal: story for focal, story in focals.items() if focal not in found}:
            rendered = dict(_render(missing, visits, lookup))
            with self._lock:
                self._rendered.update((keys[focal], text) for focal, text in rendered.items())
            found |= rendered
        return found


def _render(
    focals: Mapping[Member, Story], visits: Mapping[str, Visit], lookup: Lookup
) -> Iterator[tuple[Member, Text]]:
    lookup.entries(each.id for story in focals.values() for each in story.members)  # One query for all.
    heads, references = {}, {}
    for focal, story in focals.items():
        visit = visits.get(focal.story_id)
        entries = visit.reading.story if visit else story.entries(lookup)
        for entry in (each for each in entries if each.id == focal.id):
            heads[narrative_id(focal)] = focal
            references[narrative_id(focal)] = reference_set(entry, entries)
    for key, current in current_narratives(lookup.tx, references).items():
        narrative, now = current.narrative, lookup.tx.now
        if visit := visits.get(narrative.story_id):
            narrative = visit.reading.retold(narrative, current.references, now)
        yield heads[key], _text(current, narrative, now)


def _text(current: Current, narrative: Narrative, now: float) -> Text:
    change = dated_from(narrative)
    return Text(
        to_json(current.references[0].article),
        to_json(narrative),
        narrative.id,
        narrative.revision,
        narrative.method,
        narrative.whats_new,
        current.is_stored,
        change if change > now else inf,
    )
