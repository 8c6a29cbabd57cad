"""Makes a restored database safe to serve: later withdrawals and erasures hold, and no number repeats."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

from sqlalchemy import Table, select

from newsweave.events.readers import ReaderErased
from newsweave.events.stories import STORIES, StoryChanged
from newsweave.events.tombstones import (
    TOMBSTONES,
    ArticleTombstone,
    EmbargoTombstone,
    ReaderTombstone,
    Tombstone,
)
from newsweave.ingest.store import load_stored, save
from newsweave.ingest.versions import Stored
from newsweave.profiles.erasure import erase
from newsweave.schemas.article import Article
from newsweave.schemas.fields import digest, instant
from newsweave.storage.inserts import Values
from newsweave.storage.numbering import Numbers, skip_numbers
from newsweave.storage.tables import all_tables
from newsweave.storage.tables.ingest import articles
from newsweave.storage.tables.narratives import narratives, retractions
from newsweave.storage.tables.profiles import erased_readers
from newsweave.storage.tables.ranking import editorial_rules
from newsweave.storage.tombstones import note_restore
from newsweave.storage.transaction import Transaction

AT_ONCE = 2_000
# A row is stamped before its writer's turn comes, and by that replica's clock.
STAMPS_DIFFER_SECONDS = 60


@dataclass(frozen=True)
class Survivor:
    """Something that outlived the lost database, and what it knows."""

    name: str
    tombstones: Sequence[Tombstone]
    numbers: Numbers = field(default=Numbers(0, 0))
    takedowns: Mapping[Table, Sequence[Values]] = field(default_factory=dict)

    def __str__(self) -> str:
        latest = max((each.time for each in self.tombstones), default=None)
        found = f"the latest tombstone is of {instant(latest):%F %T} UTC" if latest else "no tombstones"
        return f"{self.name}: {found}"


def takedowns(tx: Transaction) -> dict[Table, Sequence[Values]]:
    """Editors' blocks and retractions. They can be lifted, so they have no tombstones."""
    queries = {
        editorial_rules: select(editorial_rules).filter_by(action="block"),
        retractions: select(retractions),
    }
    return {table: [row._asdict() for row in tx.rows(query)] for table, query in queries.items()}


def recover(tx: Transaction, survivors: Sequence[Survivor]) -> list[str]:
    """Returns what it did, for the operator. Doing it again does no harm."""
    in_order = sorted(chain.from_iterable(each.tombstones for each in survivors), key=_order)
    latest = {TOMBSTONES.key(each): each for each in in_order}.values()
    withdrawals = [each for each in latest if isinstance(each, ArticleTombstone)]
    withdrawn = sum(
        _withdraw(tx, withdrawals[start : start + AT_ONCE]) for start in range(0, len(withdrawals), AT_ONCE)
    )
    embargoes = [each for each in latest if isinstance(each, EmbargoTombstone)]
    held = sum(_hold(tx, each) for each in embargoes if each.until.timestamp() > tx.now)
    erased = _erase(tx, (each for each in latest if isinstance(each, ReaderTombstone)))
    taken_down = _take_down(tx, survivors)
    numbers = skip_numbers(tx, *(each.numbers for each in survivors))
    note_restore(tx)
    applied = f"Applied from after the backup: {withdrawn} withdrawals and {erased} erasures."
    return [
        *(f"Read {each}." for each in survivors),
        *([applied] if survivors else []),
        *([f"Applied {held} later embargoes."] if held else []),
        *([f"Applied {taken_down} of the editors' later blocks and retractions."] if taken_down else []),
        f"Event ids go on from {numbers.event}, and narrative revisions from {numbers.revision}.",
    ]


def _take_down(tx: Transaction, survivors: Sequence[Survivor]) -> int:
    added = sum(
        len(tx.insert_new(table, rows, table.c[0].name))
        for each in survivors
        for table, rows in each.takedowns.items()
    )
    if added:
        tx.advance(editorial_rules.name)
        told = tx.column(select(narratives.c.story_id).where(narratives.c.document.is_not(None)).distinct())
        tx.emit(STORIES, [StoryChanged(story_id=each) for each in told])
    return added


def _order(tombstone: Tombstone) -> tuple[float, int]:
    return tombstone.time, getattr(tombstone, "revision", 0)


def _withdraw(tx: Transaction, tombstones: Sequence[ArticleTombstone]) -> int:
    """An article that the backup lacks gets its tombstone too, since a feed or Kafka may bring it again."""
    known = load_stored(tx, articles.c.id.in_([each.id for each in tombstones]))
    changed = []
    for each in tombstones:
        stored = known.get(each.id)
        if stored is None or _is_later(each, stored):
            article = Article.model_validate_json(each.document)
            marks = each.link, each.guid, each.site_guid, each.date_mark
            origins = stored.origins if stored else None
            kept = Stored(article, each.revision, each.time, each.fingerprints, *marks, origins)
            changed.append(replace(kept, revision=max(each.revision, stored.revision + 1 if stored else 0)))
    save(tx, changed)
    return len(changed)


def _hold(tx: Transaction, embargo: EmbargoTombstone) -> bool:
    """An article that the backup lacks is withheld, since Kafka may bring its earlier forms again."""
    stored = load_stored(tx, articles.c.id == embargo.id).get(embargo.id)
    marks = {"version": embargo.version, "updated_at": embargo.updated_at}
    if stored is None:
        article = Article(id=embargo.id, status="withheld").model_copy(update=marks)
        save(tx, [Stored(article, embargo.revision, embargo.time, embargo.fingerprints)])
        return True
    is_early = stored.article.status == "usable" and stored.article.live_span[0] < embargo.until.timestamp()
    if is_due := is_early and _is_later(embargo, stored):
        article = stored.article.model_copy(update=marks | {"embargo_until": embargo.until})
        revision = max(embargo.revision, stored.revision + 1)
        save(tx, [replace(stored, article=article, revision=revision, received_at=embargo.time)])
    return is_due


def _is_later(tombstone: ArticleTombstone | EmbargoTombstone, stored: Stored) -> bool:
    """A withheld article may have been released before the backup. In doubt, the tombstone wins."""
    doubt = STAMPS_DIFFER_SECONDS if tombstone.revision > stored.revision else 0
    return tombstone.time + doubt > stored.received_at


def _erase(tx: Transaction, tombstones: Iterable[ReaderTombstone]) -> int:
    done = {row.digest: row.time for row in tx.rows(select(erased_readers))}
    due = {each.id: each for each in tombstones if each.time > done.get(each.id, 0)}
    if not due:
        return 0
    tables = [table for table in all_tables() if "reader_id" in table.c]
    known = {name for table in tables for name in tx.column(select(table.c.reader_id).distinct()) if name}
    found = [name for name in known if digest(name) in due]
    for name in found:
        erase(tx, ReaderErased(reader_id=name, time=due[digest(name)].time))
    # The other services would erase their rows too, but only once they had begun to serve.
    for start in range(0, len(found), AT_ONCE):
        for table in tables:
            tx.execute(table.delete().where(table.c.reader_id.in_(found[start : start + AT_ONCE])))
    tx.upsert(erased_readers, [{"digest": each.id, "time": each.time} for each in due.values()])
    tx.emit(TOMBSTONES, due.values())
    return len(due)
