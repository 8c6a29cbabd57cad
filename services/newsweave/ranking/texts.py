"""The text of cards, ready to send. Most readers get the same, so it is rendered once."""

import threading
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from math import inf

from cachetools import LRUCache
from pydantic_core import to_json
from sqlalchemy import select

from newsweave.fusion.current import Current, current_narratives
from newsweave.fusion.datelines import dated_from
from newsweave.fusion.references import narrative_id, reference_set
from newsweave.fusion.whats_new import Reading
from newsweave.ranking.stories import Story
from newsweave.schemas.narrative import Narrative
from newsweave.storage.catalog import Catalog
from newsweave.storage.entries import Entry
from newsweave.storage.members import Member
from newsweave.storage.prepared import Prepared, among
from newsweave.storage.tables.narratives import narratives
from newsweave.storage.transaction import Transaction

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

    def holds(self, stored_revision: int, now: float) -> bool:
        """Extracts are numbered after the stored narrative, and are then stored as they were served."""
        return now < self.valid_until and self.revision - stored_revision in (0, int(not self.is_stored))


class Texts:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._lock = threading.Lock()
        self._rendered: LRUCache[object, Text] = LRUCache(MAX_BYTES, _size)

    def of(
        self, tx: Transaction, focals: Mapping[Member, Story], readings: Mapping[str, Reading]
    ) -> dict[Member, Text]:
        """`readings` are by story. An article that was withdrawn or retracted just now is missing."""
        stored: dict[str, int] = dict(tx.run(_REVISIONS, ids=[narrative_id(focal) for focal in focals]))
        found = {}
        with self._lock:
            for focal, story in focals.items():
                text = None if focal.story_id in readings else self._rendered.get((focal, story.members))
                if text and text.holds(stored.get(text.narrative_id, 0), tx.now):
                    found[focal] = text
        if missing := {focal: story for focal, story in focals.items() if focal not in found}:
            rendered = dict(self._render(tx, missing, readings))
            with self._lock:
                for focal, text in rendered.items():
                    if not text.whats_new:
                        self._rendered[focal, focals[focal].members] = text
            found |= rendered
        return found

    def _render(
        self, tx: Transaction, focals: Mapping[Member, Story], readings: Mapping[str, Reading]
    ) -> Iterable[tuple[Member, Text]]:
        live = live_entries(self._catalog, focals.values(), tx.now)
        heads = {narrative_id(focal): focal for focal in focals if focal.id in live}
        references = {
            key: reference_set(live[focal.id], entries_of(focals[focal], live))
            for key, focal in heads.items()
        }
        for key, current in current_narratives(tx, references).items():
            narrative = current.narrative
            if reading := readings.get(narrative.story_id):
                narrative = reading.retold(narrative, current.references, tx.now)
            yield heads[key], _text(current, narrative, tx.now)


def live_entries(catalog: Catalog, stories: Iterable[Story], now: float) -> dict[str, Entry]:
    """Those of the stories' articles that are still live, and still in the same story."""
    story_ids = {each.id: each.story_id for story in stories for each in story.members}
    return {
        entry.id: entry
        for entry in catalog.entries(story_ids).values()
        if entry.story_id == story_ids[entry.id] and entry.article.is_live(now)
    }


def entries_of(story: Story, live: Mapping[str, Entry]) -> list[Entry]:
    return [live[each.id] for each in story.members if each.id in live]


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


def _size(text: Text) -> int:
    return OVERHEAD_BYTES + len(text.article) + len(text.narrative)
