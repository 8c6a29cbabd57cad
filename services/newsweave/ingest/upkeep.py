"""Changes to stored articles that no publisher sent: retention, and tightened rights."""

from dataclasses import replace

from sqlalchemy import select

from newsweave.config.durations import DAY
from newsweave.config.settings import Settings
from newsweave.ingest.rights import restricted
from newsweave.ingest.store import RETIRED, load_stored, save
from newsweave.ingest.versions import retire
from newsweave.schemas.fields import digest
from newsweave.storage.changes import note_deleted
from newsweave.storage.tables.ingest import applied_rights, articles
from newsweave.storage.transaction import Transaction

AT_ONCE = 2_000


def retire_old_articles(settings: Settings, tx: Transaction) -> bool:
    """True if there are more. A retired row stays a while, for events under way. Tombstones stay for good."""
    tx.lock(articles.name)
    too_old = articles.c.received_at < tx.now - settings.article_seconds
    old = load_stored(tx, too_old, articles.c.status == "usable", limit=AT_ONCE)
    save(tx, [retire(each, tx.now) for each in old.values()], quiet=old)
    long_retired = articles.c.received_at < tx.now - min(DAY, settings.article_seconds)
    deleting = articles.delete().where(articles.c.status == RETIRED, long_retired)
    note_deleted(tx, tx.column(deleting.returning(articles.c.change)))
    return len(old) == AT_ONCE


def apply_rights(settings: Settings, tx: Transaction) -> None:
    """Brings stored articles under settings that have changed. Each is then handled like a correction."""
    wanted = digest(sorted(settings.sources.items()))
    if (applied := tx.value(select(applied_rights.c.digest))) == wanted:
        return
    tx.lock(articles.name)
    last = ""
    # With no settings left, paid text that one of them had opened is closed again.
    while (settings.sources or applied) and (page := load_stored(tx, articles.c.id > last, limit=AT_ONCE)):
        changed = [
            replace(each, article=after, revision=each.revision + 1)
            for each in page.values()
            if (after := restricted(each.article, settings.sources)) != each.article
        ]
        save(tx, changed)
        last = list(page)[-1]
    tx.execute(applied_rights.delete())
    tx.execute(applied_rights.insert().values(digest=wanted))
