from functools import partial

from sqlalchemy import select

from newsweave.embedding.switching import expire_staged
from newsweave.events.articles import EMBEDDED, THEMED, ArticleChanged, latest_revisions
from newsweave.models.article_texts import article_texts
from newsweave.runtime.service import Batch, Chore, Consumer, Context, Service
from newsweave.storage.encoders import check_encoder, stored_encoder
from newsweave.storage.entries import load_articles
from newsweave.storage.tables.embedding import encoders, vectors
from newsweave.storage.tables.themes import themes
from newsweave.storage.transaction import Transaction
from newsweave.storage.vectors import to_bytes


def build(context: Context) -> Service:
    return Service(
        consumers=[
            Consumer(
                "embedding",
                THEMED,
                partial(embed, context),
                batch_size=64,
                yields=True,
                parallel=True,
                synced=False,
            )
        ],
        chores=[Chore(3_600, expire_staged)],
        prepare=lambda: context.encoder.dimensions,
    )


def claim_encoder(tx: Transaction, name: str) -> None:
    """Raises `SetupError` if another encoder's vectors are stored."""
    check_encoder(tx, name)
    if stored_encoder(tx) is None:
        tx.execute(encoders.insert().values(name=name))


def embed(context: Context, tx: Transaction, batch: Batch[ArticleChanged]) -> None:
    revisions = latest_revisions(batch.events)
    current, withdrawn = load_articles(tx, revisions)
    themed = {
        row.article_id: row.themes
        for row in tx.rows(select(themes).where(themes.c.article_id.in_(revisions)))
    }
    current = [article for article in current if article.id in themed]
    # New themes leave the text as it was, so its vector is kept.
    semantic = {
        row.article_id: row.semantic
        for row in tx.rows(select(vectors).where(vectors.c.article_id.in_(revisions)))
        if row.revision == revisions[row.article_id]
    }
    views = {article.id: article_texts(article, themed[article.id]) for article in current}
    texts = {each: opening for each, (opening, _) in views.items() if each not in semantic}
    encoded = context.encoder.encode([theme for _, theme in views.values()] + list(texts.values()))
    semantic.update(zip(texts, map(to_bytes, encoded[len(current) :]), strict=True))
    rows = [
        {
            "article_id": each.id,
            "revision": revisions[each.id],
            "semantic": semantic[each.id],
            "theme": to_bytes(theme),
        }
        for each, theme in zip(current, encoded[: len(current)], strict=True)
    ]
    tx.upsert(vectors, rows)
    tx.execute(vectors.delete().where(vectors.c.article_id.in_(withdrawn)))
    tx.emit(EMBEDDED, batch.events)
