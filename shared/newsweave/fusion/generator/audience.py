"""The readers who share a narrative, as the generator knows them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sqlalchemy import select

from newsweave.scoring.taste import Taste, taste_of
from newsweave.storage.catalog import Catalog
from newsweave.storage.entries import Entry
from newsweave.storage.readers import load_reader
from newsweave.storage.tables.narratives import demand
from newsweave.storage.transaction import Transaction
from newsweave.storage.vectors import Vectors

MAX_READERS = 20
TOPICS = 3


@dataclass(frozen=True)
class Audience:
    tastes: Sequence[Taste]

    def score(self, texts: Vectors) -> Vectors:
        """The ranker's content score (equation 2), averaged over the readers."""
        scores: Vectors = np.mean([taste.overall(texts) for taste in self.tastes], axis=0)
        return scores

    def topics(self, focal: Entry) -> list[str]:
        """Themes of the clicked articles nearest the story. What a reader typed stays out of shared text."""
        clicked = [each for taste in self.tastes for each in taste.origins if isinstance(each, Entry)]
        clicked.sort(key=lambda entry: -float(entry.semantic @ focal.semantic))
        shareable = (entry for entry in clicked if entry.themes and entry.article.outside_llm)
        return list(dict.fromkeys(", ".join(entry.themes) for entry in shareable))[:TOPICS]


def load_audience(tx: Transaction, catalog: Catalog, narrative_id: str) -> Audience | None:
    """The latest readers to be shown the narrative. None if nothing is known of any."""
    shown = select(demand.c.reader_id).filter_by(narrative_id=narrative_id)
    latest = tx.column(shown.order_by(demand.c.time.desc(), demand.c.reader_id).limit(MAX_READERS))
    readers = [load_reader(tx, reader_id) for reader_id in latest]
    tastes = [taste_of(reader, list(catalog.entries(reader.recent_ids).values())) for reader in readers]
    known = [taste for taste in tastes if taste]
    return Audience(known) if known else None
