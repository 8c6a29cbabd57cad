"""Changes the text encoder. New vectors are staged beside the old, and one transaction replaces them all."""

import logging
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from sqlalchemy import select, text

from newsweave.config.durations import DAY
from newsweave.config.errors import SetupError
from newsweave.models.article_texts import article_texts
from newsweave.schemas.fields import digest
from newsweave.storage.database import Database
from newsweave.storage.encoders import stored_encoder
from newsweave.storage.entries import load_entries
from newsweave.storage.tables.embedding import encoders, staged_vectors, vectors
from newsweave.storage.tables.profiles import interests
from newsweave.storage.tables.themes import themes
from newsweave.storage.transaction import Transaction
from newsweave.storage.vectors import to_bytes

if TYPE_CHECKING:
    from newsweave.models.encoder import Encoder

log = logging.getLogger(__name__)
PAGE = 500
STAGED_SECONDS = 7 * DAY
_OTHER_SESSIONS = text(
    "SELECT count(*) FROM pg_stat_activity"
    " WHERE datname = current_database() AND application_name = 'newsweave' AND pid <> pg_backend_pid()"
)


def stage_vectors(database: Database, encoder: "Encoder") -> None:
    """Safe while the services run. If interrupted, it goes on where it stopped."""
    with database.transaction() as tx:
        article_ids, reader_ids = _owners(tx)
    for done, page in enumerate(_pages(article_ids)):
        log.info("Encoding with %s: %d of %d articles", encoder.name, done * PAGE, len(article_ids))
        with database.transaction() as tx:
            _staged(tx, encoder, [each for pair in _article_texts(tx, page).values() for each in pair])
    for page in _pages(reader_ids):
        with database.transaction() as tx:
            _staged(tx, encoder, [each for phrases in _phrases(tx, page).values() for each in phrases])


def switch_encoder(database: Database, encoder: "Encoder") -> None:
    """Does nothing if the encoder is in use already. No service may be running. Raises `SetupError`."""
    with database.transaction() as tx:
        used = stored_encoder(tx)
        if used is None:
            tx.execute(encoders.insert().values(name=encoder.name))
    if used in (None, encoder.name):
        return
    stage_vectors(database, encoder)
    with database.transaction() as tx:
        # A running replica holds old vectors in memory. An embedded system's lock file sees to this.
        if database.engine.dialect.name == "postgresql" and tx.value(_OTHER_SESSIONS):
            raise SetupError("Newsweave services are connected to the database. Stop them for the switch.")
        tx.execute(encoders.update().values(name=encoder.name))
        article_ids, reader_ids = _owners(tx)
        for page in _pages(article_ids):
            _replace_articles(tx, encoder, page)
        for page in _pages(reader_ids):
            _replace_interests(tx, encoder, page)
        tx.execute(themes.update().values(semantic=None))
        tx.execute(staged_vectors.delete())
    log.info("Switched from %s to %s", used, encoder.name)


def expire_staged(tx: Transaction) -> None:
    tx.execute(staged_vectors.delete().where(staged_vectors.c.time < tx.now - STAGED_SECONDS))


def _replace_articles(tx: Transaction, encoder: "Encoder", article_ids: Sequence[str]) -> None:
    texts = _article_texts(tx, article_ids)
    found = _staged(tx, encoder, [each for pair in texts.values() for each in pair])
    for article_id, (opening, theme) in texts.items():
        row = vectors.update().filter_by(article_id=article_id)
        tx.execute(row.values(semantic=found[opening], theme=found[theme]))
    tx.execute(vectors.delete().where(vectors.c.article_id.in_(article_ids - texts.keys())))


def _replace_interests(tx: Transaction, encoder: "Encoder", reader_ids: Sequence[str]) -> None:
    stored = _phrases(tx, reader_ids)
    found = _staged(tx, encoder, [each for phrases in stored.values() for each in phrases])
    for (reader_id, origin), phrases in stored.items():
        row = interests.update().filter_by(reader_id=reader_id, origin=origin)
        tx.execute(row.values(vectors=b"".join(found[each] for each in phrases)))


def _staged(tx: Transaction, encoder: "Encoder", texts: Sequence[str]) -> dict[str, bytes]:
    """Each text's new vector, encoded now if it was not before."""
    by_digest = {digest(encoder.name, each): each for each in texts}
    rows = tx.rows(select(staged_vectors).where(staged_vectors.c.digest.in_(by_digest)))
    found = {row.digest: row.vector for row in rows}
    missing = [key for key in by_digest if key not in found]
    found.update(
        zip(missing, map(to_bytes, encoder.encode([by_digest[key] for key in missing])), strict=True)
    )
    tx.upsert(staged_vectors, [{"digest": key, "vector": found[key], "time": tx.now} for key in missing])
    return {by_digest[key]: bytes(vector) for key, vector in found.items()}


def _owners(tx: Transaction) -> tuple[list[str], list[str]]:
    return tx.column(select(vectors.c.article_id)), tx.column(select(interests.c.reader_id).distinct())


def _article_texts(tx: Transaction, article_ids: Sequence[str]) -> dict[str, tuple[str, str]]:
    return {
        each: article_texts(entry.article, entry.themes)
        for each, entry in load_entries(tx, article_ids).items()
    }


def _phrases(tx: Transaction, reader_ids: Sequence[str]) -> dict[tuple[str, str], list[str]]:
    rows = tx.rows(select(interests).where(interests.c.reader_id.in_(reader_ids)))
    return {(row.reader_id, row.origin): row.phrases for row in rows}


def _pages(keys: Sequence[str]) -> Iterator[Sequence[str]]:
    return (keys[start : start + PAGE] for start in range(0, len(keys), PAGE))
