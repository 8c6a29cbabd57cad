"""The numbered list of narrative changes, from which streams and webhooks read and resume."""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter

from sqlalchemy import func, select

from newsweave.config.durations import DAY
from newsweave.config.settings import Settings
from newsweave.delivery.follows import followed_stories
from newsweave.events.clients import CLIENT_EVENTS, Change, NarrativeEvent, Resync
from newsweave.events.stories import NarrativeChanged
from newsweave.fusion.current import narratives_for, references_now
from newsweave.runtime.service import Batch, Context
from newsweave.schemas.fields import instant
from newsweave.storage.mutes import NO_MUTES, Mutes, load_mutes
from newsweave.storage.tables.delivery import notices
from newsweave.storage.tables.narratives import demand
from newsweave.storage.tables.runtime import sequences
from newsweave.storage.transaction import Transaction

KEPT_SECONDS = 7 * DAY
AT_ONCE = 100
_ENDINGS = ("retracted", "merged")


@dataclass(frozen=True)
class Page:
    """Events with their positions, and the position to go on from."""

    events: list[tuple[int, NarrativeEvent | Resync]]
    position: int


def record(context: Context, tx: Transaction, batch: Batch[NarrativeChanged]) -> None:
    """A bulk import notifies nobody, unless what a client already shows has become wrong."""
    changes = [each for each in batch.events if each.notify or each.corrected or each.change in _ENDINGS]
    if not changes:
        return
    events = _with_text(context, tx, changes)
    first = tx.advance(notices.name, len(changes)) - len(changes) + 1
    rows = [
        {
            "position": position,
            "narrative_id": each.narrative_id,
            "story_id": each.story_id,
            "time": tx.now,
            "event": each.model_dump_json(),
        }
        for position, each in enumerate(changes, first)
    ]
    tx.insert(notices, rows)
    tx.emit(CLIENT_EVENTS, events)


def expire(settings: Settings, tx: Transaction) -> None:
    oldest = tx.now - min(KEPT_SECONDS, settings.article_seconds)
    last_old = select(func.max(notices.c.position)).where(notices.c.time < oldest)
    tx.execute(notices.delete().where(notices.c.position <= last_old.scalar_subquery()))


def latest_position(tx: Transaction) -> int:
    return int(tx.value(select(sequences.c.value).where(sequences.c.name == notices.name)) or 0)


def page_after(context: Context, position: int, reader_id: str | None = None, most: int = AT_ONCE) -> Page:
    """A reader hears of the narratives that they were shown, and of the stories that they follow."""
    with context.database.transaction() as tx:
        latest = latest_position(tx)
        query = select(notices).where(notices.c.position.between(position + 1, latest))
        if reader_id is not None:
            shown = select(demand.c.narrative_id).where(demand.c.reader_id == reader_id)
            followed = followed_stories(tx, reader_id)
            query = query.where(notices.c.narrative_id.in_(shown) | notices.c.story_id.in_(followed))
        rows = tx.rows(query.order_by(notices.c.position).limit(most))
        oldest = tx.value(select(func.min(notices.c.position))) or latest + 1
        if not oldest - 1 <= position <= latest:
            return Page([(latest, Resync(id=f"resync/{position}/{latest}", time=instant(tx.now)))], latest)
        changes = {row.position: NarrativeChanged.model_validate_json(row.event) for row in rows}
        mutes = load_mutes(tx, reader_id) if changes else NO_MUTES
        changes = _without_muted(context, changes, mutes)
        events = _with_text(context, tx, list(changes.values()), mutes)
    reached = rows[-1].position if len(rows) == most else latest
    return Page(list(zip(changes, events, strict=True)), reached)


def _without_muted(
    context: Context, changes: dict[int, NarrativeChanged], mutes: Mutes
) -> dict[int, NarrativeChanged]:
    """What a muted article tells is no news. Corrections always arrive, as the text may still be shown."""
    if mutes is NO_MUTES:
        return changes
    ids = {each.narrative_id for each in changes.values()}
    shared, own = references_now(context.catalog, ids), references_now(context.catalog, ids, mutes)
    latest = {key: max(sources, key=attrgetter("placed_at")).id for key, sources in shared.items()}
    no_news = {key for key in latest if all(each.id != latest[key] for each in own.get(key, ()))}
    return {
        position: each.model_copy(update={"materially_new": False}) if each.narrative_id in no_news else each
        for position, each in changes.items()
        if each.narrative_id in own
        or each.narrative_id not in shared
        or each.corrected
        or each.change in _ENDINGS
    }


def _with_text(
    context: Context, tx: Transaction, changes: Sequence[NarrativeChanged], mutes: Mutes = NO_MUTES
) -> list[NarrativeEvent]:
    """The text is looked up as it is sent, so a late event never carries what has since been withdrawn."""
    if not changes:
        return []
    current = narratives_for(tx, context.catalog, {each.narrative_id for each in changes}, mutes)
    standing = {each.narrative.id: each.narrative for each in current.values()}
    events = []
    for change in changes:
        latest = standing.get(change.narrative_id)
        narrative = latest if latest and latest.revision == change.revision else None
        # Its source's analysis replaces a correction within moments, and a client must still push it.
        pushed = latest if change.corrected and change.change not in _ENDINGS else narrative
        data = Change(**dict(change), short_text=pushed.short_text if pushed else None, narrative=narrative)
        events.append(
            NarrativeEvent(
                id=f"{change.narrative_id}/{change.revision}",
                type=f"newsweave.narrative.{'retracted' if change.change in _ENDINGS else change.change}",
                subject=change.narrative_id,
                time=instant(change.time),
                data=data,
            )
        )
    return events
