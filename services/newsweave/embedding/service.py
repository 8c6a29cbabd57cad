from functools import partial

from sqlalchemy import select

from newsweave.embedding.switching import expire_staged
from newsweave.events.articles import EMBEDDED, THEMED, ArticleChanged
from newsweave.models.article_texts import article_texts
from newsweave.runtime.service import Batch, Chore, Consumer, Context, Service
from newsweave.storage.changes import announced_revisions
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
    revisions = announced_revisions(tx, batch.events)
    current, withdrawn = load_articles(tx, revisions)
    themed = {
        row.article_id: row for row in tx.rows(select(themes).where(themes.c.article_id.in_(revisions)))
    }
    views = {each.id: article_texts(each, themed[each.id].themes) for each in current if each.id in themed}
    known = {
        opening: row.semantic
        for each, (opening, _) in views.items()
        if (row := themed[each]).semantic and row.revision == revisions[each]
    }
    missing = sorted({text for pair in views.values() for text in pair} - known.keys())
    known.update(zip(missing, map(to_bytes, context.encoder.encode(missing)), strict=True))
    rows = [
        {"article_id": each, "revision": revisions[each], "semantic": known[opening], "theme": known[theme]}
        for each, (opening, theme) in views.items()
    ]
    tx.upsert(vectors, rows)
    tx.execute(vectors.delete().where(vectors.c.article_id.in_(withdrawn)))
    tx.emit(EMBEDDED, batch.events)
