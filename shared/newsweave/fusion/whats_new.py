"""A reader who has read a story sees it again only for its new facts, with a timeline of the rest."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from newsweave.fusion.assembly import assemble, citation
from newsweave.fusion.facts import is_new
from newsweave.fusion.focal import main_facts
from newsweave.fusion.plan import plan
from newsweave.fusion.references import reference_set
from newsweave.fusion.timeline import developments
from newsweave.nlp.analysis import TOLD_AS_FACT, Passage
from newsweave.schemas.narrative import Development, Narrative
from newsweave.scoring.past import LONG_TERM_CLICKS
from newsweave.storage.catalog import Catalog
from newsweave.storage.entries import Entry
from newsweave.storage.members import Member
from newsweave.storage.readers import Reader


@dataclass(frozen=True)
class Reading:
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
    def known(self) -> list[Passage]:
        read = [passage for entry in self.clicked for passage in (entry.title, *entry.passages) if passage]
        return read + [passage for each in self.told for passage in main_facts(each)]

    def is_news(self, entry: Entry) -> bool:
        """By meaning, so it is not known until both sides are analysed."""
        if not came_after(entry, self.clicked, self.last_click) or entry.genre not in TOLD_AS_FACT:
            return False
        if any(entry.id == each.id for each in self.told) or not all(each.analysis for each in self.clicked):
            return False
        return any(is_new(passage, self.known) for passage in main_facts(entry))

    def retold(self, narrative: Narrative, references: Sequence[Entry]) -> Narrative:
        """Only what is new to the reader, if anything is."""
        if not self.is_news(references[0]):
            return narrative
        fresh = [entry for entry in references if self.is_news(entry)]
        news = assemble(narrative.id, narrative.revision, plan(fresh, self.known))
        rest = developments([entry for entry in self.story if entry.id not in news.sources])
        timeline = [Development(text=text, citation=citation(entry)) for entry, text in rest]
        return news.model_copy(update={"whats_new": True, "timeline": timeline})


def came_after(article: Entry | Member, clicked: Sequence[Entry | Member], last_click: float) -> bool:
    return article.placed_at > last_click or all(article.published_at > each.published_at for each in clicked)


def reading_of(reader: Reader, story: Sequence[Entry], catalog: Catalog) -> Reading | None:
    """None if the reader has not read the story."""
    remembered = catalog.entries(islice(reader.click_times, LONG_TERM_CLICKS)).values()
    clicked = [entry for entry in remembered if entry.story_id == story[0].story_id]
    return Reading(clicked, reader.click_times[clicked[0].id], story) if clicked else None
