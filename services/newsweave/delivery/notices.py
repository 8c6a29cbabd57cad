"""The numbered list of narrative changes from which streams read and resume."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field
from sqlalchemy import select

from newsweave.events.stories import NarrativeChanged
from newsweave.fusion.current import current_narratives, references_now
from newsweave.runtime.service import Batch, Context
from newsweave.schemas.fields import instant
from newsweave.schemas.narrative import Narrative
from newsweave.storage.tables.delivery import notices
from newsweave.storage.tables.narratives import demand
from newsweave.storage.tables.runtime import sequences
from newsweave.storage.transaction import Transaction

KEPT_SECONDS = 7 * 86_400
NOTICES_AT_ONCE = 100


class Change(BaseModel):
    narrative_id: str
    story_id: str
    revision: int
    narrative: Narrative | None = Field(
        description="Null if it is retracted, or a later revision has replaced it."
    )


class Notice(BaseModel):
    """A CloudEvent."""

    specversion: Literal["1.0"] = "1.0"
    id: str
    source: str = "/v1/narratives"
    type: str
    subject: str
    time: datetime
    data: Change


def record(tx: Transaction, batch: Batch[NarrativeChanged]) -> None:
    first = tx.advance(notices.name, len(batch.events)) - len(batch.events) + 1
    rows = [
        {"position": first + place} | event.model_dump(exclude={"v"})
        for place, event in enumerate(batch.events)
    ]
    tx.write(notices.insert(), rows)


def expire(tx: Transaction) -> None:
    tx.execute(notices.delete().where(notices.c.time < tx.now - KEPT_SECONDS))


def latest_position(context: Context) -> int:
    with context.database.transaction() as tx:
        return int(tx.value(select(sequences.c.value).where(sequences.c.name == notices.name)) or 0)


def notices_after(context: Context, reader_id: str, position: int) -> tuple[list[Notice], int]:
    """Changes to narratives that the reader was shown, and the position to go on from."""
    latest = latest_position(context)
    if latest <= position:
        return [], latest
    query = (
        select(notices)
        .join(demand, demand.c.narrative_id == notices.c.narrative_id)
        .where(demand.c.reader_id == reader_id, notices.c.position.between(position + 1, latest))
        .order_by(notices.c.position)
        .limit(NOTICES_AT_ONCE)
    )
    with context.database.transaction() as tx:
        rows = tx.rows(query)
        # The text is looked up now, so that a resumed stream never carries what has since been withdrawn.
        current = current_narratives(tx, references_now(context.catalog, {row.narrative_id for row in rows}))
    standing = {(each.narrative.id, each.narrative.revision): each.narrative for each in current.values()}
    found = [
        Notice(
            id=str(row.position),
            type=f"newsweave.narrative.{row.change}",
            subject=row.narrative_id,
            time=instant(row.time),
            data=Change(**row._asdict(), narrative=standing.get((row.narrative_id, row.revision))),
        )
        for row in rows
    ]
    return found, rows[-1].position if len(rows) == NOTICES_AT_ONCE else latest
