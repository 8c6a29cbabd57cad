"""The readers who share a narrative, as the generator knows them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sqlalchemy import select

from newsweave.config.settings import Settings
from newsweave.registry.deployment import RANKER
from newsweave.registry.serving import Served
from newsweave.registry.weights import Tensors
from newsweave.schemas.article import Article
from newsweave.scoring.dual_level import DualLevelScorer
from newsweave.scoring.log import History, Listing, Log
from newsweave.scoring.model import TOWER
from newsweave.scoring.replay import replay
from newsweave.scoring.taste import Taste, taste_of
from newsweave.storage.catalog import Catalog
from newsweave.storage.database import Database
from newsweave.storage.entries import Entry
from newsweave.storage.readers import load_reader
from newsweave.storage.tables.narratives import demand
from newsweave.storage.transaction import Transaction
from newsweave.storage.vectors import Vectors

MAX_READERS = 20
TOPICS = 3


@dataclass(frozen=True)
class Audience:
    """With no trained `ranker`, texts are scored as the built-in one scores them."""

    tastes: Sequence[Taste]
    ranker: DualLevelScorer | None = None

    def score(self, texts: Vectors) -> Vectors:
        """The ranker's content score (equation 2), averaged over the readers."""
        scores: Vectors = np.mean(
            [
                _ranked(self.ranker, each, texts) if self.ranker else each.overall(texts)
                for each in self.tastes
            ],
            axis=0,
        )
        return scores

    def topics(self, focal: Entry) -> list[str]:
        """Themes of the clicked articles nearest the story. What a reader typed stays out of shared text."""
        clicked = [each for taste in self.tastes for each in taste.origins if isinstance(each, Entry)]
        clicked.sort(key=lambda entry: -float(entry.semantic @ focal.semantic))
        shareable = (entry for entry in clicked if entry.themes and entry.article.outside_llm)
        return list(dict.fromkeys(", ".join(entry.themes) for entry in shareable))[:TOPICS]


def _ranked(ranker: DualLevelScorer, taste: Taste, texts: Vectors) -> Vectors:
    """Each text is shown as an article of its own, whose theme is the text itself."""
    cards = [Entry(Article(id=f"card {n}", title="card"), 1, [], each, each) for n, each in enumerate(texts)]
    clicked = [each for each in reversed(taste.origins) if isinstance(each, Entry)]
    history = History([each.id for each in clicked], range(len(clicked)))
    listing = Listing(0, len(clicked), "reader", [each.id for each in cards], (), history)
    [(_, evidence)] = replay(Log(listings=[listing]), {each.id: each for each in clicked + cards}, [listing])
    return ranker.score(evidence)


def served_ranker(settings: Settings, database: Database) -> Served[DualLevelScorer | None]:
    """The trained ranker's first stage, which reads only the content."""

    def first_stage(tensors: Tensors) -> DualLevelScorer:
        return DualLevelScorer({name.removeprefix(TOWER): each for name, each in tensors.items()})

    return Served(settings, database, RANKER, first_stage, None)


def load_audience(
    tx: Transaction, catalog: Catalog, narrative_id: str, ranker: DualLevelScorer | None = None
) -> Audience | None:
    """The latest readers to be shown the narrative. None if nothing is known of any."""
    shown = select(demand.c.reader_id).filter_by(narrative_id=narrative_id)
    latest = tx.column(shown.order_by(demand.c.time.desc(), demand.c.reader_id).limit(MAX_READERS))
    readers = [load_reader(tx, reader_id) for reader_id in latest]
    tastes = [taste_of(reader, list(catalog.shown(reader.recent_ids).values())) for reader in readers]
    known = [taste for taste in tastes if taste]
    return Audience(known, ranker) if known else None
