"""Ingest's rows, written together with the events that announce them."""

from collections.abc import Collection, Iterable
from typing import Any

from sqlalchemy import ColumnElement, bindparam, select

from newsweave.events.articles import ARTICLES, ArticleChanged
from newsweave.events.tombstones import EMBARGOED, TOMBSTONES, WITHDRAWN, ArticleTombstone, EmbargoTombstone
from newsweave.ingest.versions import Stored
from newsweave.schemas.article import Article
from newsweave.storage.prepared import Prepared, among
from newsweave.storage.tables.ingest import articles
from newsweave.storage.transaction import Transaction

RETIRED = "retired"
# The columns that only ingest reads.
_NOTES = ("link", "guid", "site_guid", "date_mark", "origins")
_REVISIONS = Prepared(select(articles.c.id, articles.c.revision).where(among(articles.c.id, "ids")))
_STATES = Prepared(select(*articles.c["id", "revision", "status"]).where(among(articles.c.id, "ids")))


def load_stored(
    tx: Transaction, *conditions: ColumnElement[Any], limit: int | None = None
) -> dict[str, Stored]:
    return {
        row.id: Stored(
            Article.model_validate_json(row.document),
            row.revision,
            row.received_at,
            row.fingerprints,
            retired=row.status == RETIRED,
            **{name: getattr(row, name) for name in _NOTES},
        )
        for row in tx.rows(select(articles).where(*conditions).order_by(articles.c.id).limit(limit))
    }


def load_by(tx: Transaction, **wanted: Iterable[str | None]) -> dict[str, Stored]:
    """The rows that have one of the values given for any of the columns."""
    found: dict[str, Stored] = {}
    for column, values in wanted.items():
        if given := set(values) - {None}:
            found |= load_stored(tx, articles.c[column].in_(given))
    return found


def existing(tx: Transaction, ids: Collection[str]) -> set[str]:
    return set(revisions_of(tx, ids))


def revisions_of(tx: Transaction, ids: Collection[str]) -> dict[str, int]:
    return dict(tx.run(_REVISIONS, ids=ids))


def save(tx: Transaction, changed: Collection[Stored], quiet: Collection[str] = ()) -> None:
    """Clients are not notified of what follows from the `quiet` articles."""
    if not changed:
        return
    change = tx.advance(articles.name)
    rows: list[dict[str, Any]] = [
        {
            "id": stored.article.id,
            "revision": stored.revision,
            "change": change,
            **_state(stored, tx.now),
            "received_at": stored.received_at,
            "fingerprints": stored.fingerprints,
            **_notes(stored),
            "document": stored.article.model_dump_json(exclude_defaults=True),
        }
        for stored in changed
    ]
    before = tx.run(_STATES, ids=[each.article.id for each in changed])
    announced = {article_id: (revision, status == EMBARGOED) for article_id, revision, status in before}
    tx.upsert(articles, rows)
    tx.emit(
        TOMBSTONES,
        (ArticleTombstone(**row, time=row["received_at"]) for row in rows if row["status"] in WITHDRAWN),
    )
    late = [row for row in rows if row["status"] == EMBARGOED and row["revision"] > 1]
    tx.emit(TOMBSTONES, map(EmbargoTombstone.of, late))
    tx.emit(
        ARTICLES,
        (
            ArticleChanged(
                article_id=each.article.id, revision=each.revision, notify=each.article.id not in quiet
            )
            for each in changed
            if (each.revision, _is_held(each, tx.now)) != announced.get(each.article.id)
        ),
    )


def save_notes(tx: Transaction, noted: Collection[Stored]) -> None:
    """For articles that have not changed themselves, so no view needs to load them again."""
    this = articles.update().where(articles.c.id == bindparam("article_id"))
    tx.write(this, [{"article_id": each.article.id, **_notes(each)} for each in noted])


def _notes(stored: Stored) -> dict[str, object]:
    return {name: getattr(stored, name) for name in _NOTES}


def _is_held(stored: Stored, now: float) -> bool:
    return stored.article.status == "usable" and now < stored.article.live_span[0]


def _state(stored: Stored, now: float) -> dict[str, Any]:
    if _is_held(stored, now):
        return {"status": EMBARGOED, "release_at": stored.article.live_span[0]}
    return {"status": RETIRED if stored.retired else stored.article.status, "release_at": None}
