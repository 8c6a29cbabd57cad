"""Refreshes the relation model from publishers' links and editors' corrections, never from its stories."""

from sqlalchemy import func, select

from newsweave.config.settings import Settings
from newsweave.fusion.relation_model import NAME, RelationModel
from newsweave.registry.weights import Tensors
from newsweave.schemas.article import Article
from newsweave.storage.database import Database
from newsweave.storage.entries import load_entries
from newsweave.storage.tables.ingest import articles
from newsweave.storage.tables.relations import story_corrections
from newsweave.storage.transaction import Transaction
from newsweave.trainer.recipe import Candidate, Recipe

MAX_LINKING_ARTICLES = 5_000
LINKS_OF_AN_ARTICLE = 4
ENOUGH_NEW = 500
# Stored articles leave out fields at their defaults.
_HAS_LINKS = articles.c.document.contains('"related_ids":["', autoescape=True)


def train(settings: Settings, database: Database, live: Tensors | None) -> Candidate | None:
    from newsweave.models.device import HALF_THREADS, use_threads
    from newsweave.trainer.triplets import Labels, candidate

    use_threads(HALF_THREADS)
    with database.transaction() as tx:
        linking = select(articles.c.document).where(_HAS_LINKS).order_by(articles.c.received_at.desc())
        related = [
            (article.id, other)
            for article in map(Article.model_validate_json, tx.column(linking.limit(MAX_LINKING_ARTICLES)))
            for other in article.related_ids[:LINKS_OF_AN_ARTICLE]
        ]
        latest = select(story_corrections).order_by(story_corrections.c.time.desc())
        corrections = tx.rows(latest.limit(MAX_LINKING_ARTICLES))
        related += [(row.article_id, row.other_id) for row in corrections if row.same_story]
        apart = [(row.article_id, row.other_id) for row in corrections if not row.same_story]
        entries = list(load_entries(tx, {each for pair in (*related, *apart) for each in pair}).values())
    return candidate(Labels(entries, related, apart), RelationModel.of(live) if live else RelationModel())


def new_examples(tx: Transaction, since: float) -> int:
    linking = select(func.count()).where(
        articles.c.status == "usable", articles.c.received_at > since, _HAS_LINKS
    )
    return int(tx.value(linking) + tx.value(select(func.count()).where(story_corrections.c.time > since)))


RECIPE = Recipe(NAME, train, new_examples, lambda settings: ENOUGH_NEW)
