"""A reader who has read a story sees it again only for its new facts, with a timeline of the rest."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from newsweave.fusion.assembly import assemble, citation
from newsweave.fusion.current import current_narratives, retracted_stories
from newsweave.fusion.datelines import dated
from newsweave.fusion.extractive import extracts
from newsweave.fusion.novelty import Facts, facts_in, facts_of
from newsweave.fusion.references import focal_articles, narrative_id, reference_set
from newsweave.fusion.timeline import developments
from newsweave.schemas.narrative import Development, Narrative
from newsweave.storage.catalog import Catalog
from newsweave.storage.entries import Entry
from newsweave.storage.readers import Reader
from newsweave.storage.transaction import Transaction

REMEMBERED_CLICKS = 200
LEAD_SENTENCES = 2
RETELLING = 0.85


@dataclass(frozen=True)
class _Reading:
    """What one reader has had of one story."""

    clicked: list[Entry]
    last_click: float
    story: Sequence[Entry]

    @cached_property
    def told(self) -> list[Entry]:
        """The clicked articles, and those that stood in their narratives at the time."""
        there = [entry for entry in self.story if entry.placed_at <= self.last_click]
        return list({each.id: each for read in self.clicked for each in reference_set(read, there)}.values())

    @cached_property
    def known(self) -> Facts:
        read = [sentence for entry in self.clicked for sentence in (entry.article.title, *entry.sentences)]
        return facts_in(
            read + [sentence for each in self.told for sentence in each.sentences[:LEAD_SENTENCES]]
        )

    def is_news(self, entry: Entry) -> bool:
        is_later = entry.placed_at > self.last_click or all(
            entry.published_at > read.published_at for read in self.clicked
        )
        if not is_later or entry.article.opinion or any(entry.id == each.id for each in self.told):
            return False
        # Another outlet's words for the same facts are no news, but a changed figure is.
        if any(entry.semantic @ each.semantic >= RETELLING for each in self.told):
            return not facts_in(entry.sentences[:LEAD_SENTENCES]).figures <= self.known.figures or any(
                facts_of(sentence).adds_to(self.known) for sentence in entry.sentences[1:LEAD_SENTENCES]
            )
        return any(facts_of(sentence).adds_to(self.known) for sentence in entry.sentences[:LEAD_SENTENCES])


class ReaderView:
    """Which articles may head a reader's cards, and each card's text. It serves one request."""

    def __init__(self, tx: Transaction, catalog: Catalog, reader: Reader) -> None:
        self._tx = tx
        self._retracted = retracted_stories(tx)
        self._click_times = reader.click_times
        self._clicked: dict[str, list[Entry]] = {}
        for entry in catalog.entries(list(self._click_times)[:REMEMBERED_CLICKS]).values():
            self._clicked.setdefault(entry.story_id, []).append(entry)
        self._readings: dict[str, _Reading] = {}

    def focals(self, story: Sequence[Entry]) -> list[Entry]:
        """The story's focal articles; if the reader has read it, only those with new facts."""
        reading = self._reading(story)
        return [
            entry
            for entry in focal_articles(story).values()
            if entry.story_id not in self._retracted and entry.id not in self._click_times
            if reading is None or reading.is_news(entry)
        ]

    def narratives(
        self, focals: Sequence[Entry], stories: Mapping[str, Sequence[Entry]]
    ) -> dict[str, Narrative]:
        """By the focal article's id. One that an editor has just retracted is missing."""
        references = {narrative_id(each): reference_set(each, stories[each.story_id]) for each in focals}
        return {
            current.references[0].id: self.retold(
                current.narrative, current.references, stories[current.narrative.story_id]
            )
            for current in current_narratives(self._tx, references).values()
        }

    def retold(self, narrative: Narrative, references: Sequence[Entry], story: Sequence[Entry]) -> Narrative:
        """Only what is new to the reader, if they have read the story and anything is."""
        reading = self._reading(story)
        if reading is None or not reading.is_news(references[0]):
            return narrative
        fresh = [entry for entry in references if reading.is_news(entry)]
        news = assemble(narrative.id, narrative.revision, extracts(fresh, known=reading.known), fresh)
        rest = developments([entry for entry in story if entry.id not in news.sources])
        timeline = [Development(text=text, citation=citation(entry)) for entry, text in rest]
        return dated(news, self._tx.now).model_copy(update={"whats_new": True, "timeline": timeline})

    def _reading(self, story: Sequence[Entry]) -> _Reading | None:
        story_id = story[0].story_id
        if story_id not in self._readings and (clicked := self._clicked.get(story_id)):
            self._readings[story_id] = _Reading(clicked, self._click_times[clicked[0].id], story)
        return self._readings.get(story_id)
