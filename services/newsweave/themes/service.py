from functools import partial

from newsweave.events.articles import ARTICLES, THEMED, ArticleChanged, latest_revisions
from newsweave.runtime.jobs import Job, JobKind, Kind, cancel, enqueue
from newsweave.runtime.service import Batch, Consumer, Context, Service
from newsweave.storage.entries import load_articles
from newsweave.storage.tables.themes import themes
from newsweave.storage.transaction import Transaction
from newsweave.themes.keyphrases import keyphrase_themes
from newsweave.themes.llm_themes import write_themes

FRESH_SECONDS = 48 * 3600


def build(context: Context) -> Service:
    return Service(
        consumers=[
            Consumer(
                "themes",
                ARTICLES,
                partial(tag, context),
                batch_size=64,
                yields=True,
                parallel=True,
                synced=False,
            )
        ],
        jobs=[JobKind(Kind.THEMES, partial(write_themes, context.settings))],
    )


def tag(context: Context, tx: Transaction, batch: Batch[ArticleChanged]) -> None:
    revisions = latest_revisions(batch.events)
    current, withdrawn = load_articles(tx, revisions)
    rows = [
        {
            "article_id": each.id,
            "revision": revisions[each.id],
            "method": "keyphrases",
            "themes": keyphrase_themes(each.for_readers()),
        }
        for each in current
    ]
    tx.upsert(themes, rows)
    tx.execute(themes.delete().where(themes.c.article_id.in_(withdrawn)))
    cancel(tx, Kind.THEMES, *withdrawn)
    tx.emit(THEMED, batch.events)
    if context.settings.llm_enabled:
        fresh = [
            Job(Kind.THEMES, article.id, revisions[article.id])
            for article in current
            if context.settings.llm_may_read(article)
            and article.published_at
            and tx.now - article.published_at.timestamp() < FRESH_SECONDS
        ]
        enqueue(tx, fresh)
