"""Makes articles and interactions durable, together with the events that announce them."""

from collections.abc import Collection, Iterable, Sequence
from uuid import uuid4

from sqlalchemy import select

from newsweave.events.articles import ARTICLES, ArticleChanged
from newsweave.events.readers import INTERACTIONS, Interacted
from newsweave.ingest.versions import Stored, supersede, withdraw
from newsweave.schemas.article import Article
from newsweave.schemas.fields import MAX_ID, digest
from newsweave.schemas.intake import Receipt
from newsweave.schemas.interaction import Interaction
from newsweave.storage.tables.ingest import articles
from newsweave.storage.transaction import Transaction


def scoped(article: Article, publisher: str | None) -> Article:
    """Puts the publisher before the article's ids, so that two publishers' ids never collide."""
    if publisher is None:
        return article

    def scope(given: str) -> str:
        # An article that was read back from the API already has its prefix.
        whole = given if given.startswith(f"{publisher}:") else f"{publisher}:{given}"
        return whole if len(whole) <= MAX_ID else f"{publisher}:{digest(given)}"

    return article.model_copy(
        update={"id": scope(article.id), "related_ids": tuple(map(scope, article.related_ids))}
    )


def accept_articles(tx: Transaction, arrivals: Sequence[Article]) -> Receipt:
    tx.lock(articles.name)
    known = load_stored(tx, {article.id for article in arrivals})
    receipt = Receipt(ids=[article.id for article in arrivals])
    changed = {}
    for arrival in arrivals:
        after = supersede(known.get(arrival.id), arrival, tx.now)
        if after is None:
            receipt.unchanged += 1
            continue
        if arrival.id in known:
            receipt.updated += 1
        else:
            receipt.accepted += 1
        known[arrival.id] = changed[arrival.id] = after
    _save(tx, changed.values())
    return receipt


def withdraw_article(tx: Transaction, article_id: str) -> bool:
    """False if there has never been such an article."""
    tx.lock(articles.name)
    stored = load_stored(tx, [article_id]).get(article_id)
    if stored and (tombstone := withdraw(stored, tx.now)):
        _save(tx, [tombstone])
    return stored is not None


def accept_interactions(tx: Transaction, interactions: Iterable[Interaction]) -> None:
    tx.emit(INTERACTIONS, (_event(interaction, tx.now) for interaction in interactions))


def load_stored(tx: Transaction, ids: Collection[str]) -> dict[str, Stored]:
    return {
        row.id: Stored(
            Article.model_validate_json(row.document), row.revision, row.received_at, row.fingerprints
        )
        for row in tx.rows(select(articles).where(articles.c.id.in_(ids)))
    }


def _event(interaction: Interaction, now: float) -> Interacted:
    if interaction.id is None:
        # Only with its time can a repeated interaction be told from a second one.
        made = digest(interaction.model_dump_json(exclude_defaults=True)) if interaction.time else uuid4().hex
        interaction = interaction.model_copy(update={"id": made})
    time = min(interaction.time.timestamp(), now) if interaction.time else now
    return Interacted(reader_id=interaction.reader_id, time=time, interaction=interaction)


def _save(tx: Transaction, changed: Collection[Stored]) -> None:
    if not changed:
        return
    change = tx.advance(articles.name)
    rows = [
        {
            "id": stored.article.id,
            "revision": stored.revision,
            "change": change,
            "status": stored.article.status,
            "received_at": stored.received_at,
            "fingerprints": stored.fingerprints,
            "document": stored.article.model_dump_json(exclude_defaults=True),
        }
        for stored in changed
    ]
    tx.upsert(articles, rows)
    tx.emit(
        ARTICLES, (ArticleChanged(article_id=each.article.id, revision=each.revision) for each in changed)
    )
