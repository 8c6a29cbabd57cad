"""An editor's orders that no text be generated for a story, a source, a category or anything."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field
from sqlalchemy import select

from newsweave.fusion.current import references_now
from newsweave.narratives.revisions import Cause, revise
from newsweave.schemas.fields import Label, instant
from newsweave.schemas.narrative import CHOSEN_LABEL
from newsweave.storage.catalog import Catalog
from newsweave.storage.entries import Entry
from newsweave.storage.stories import resolve_stories
from newsweave.storage.tables.narratives import generation_stops, narratives
from newsweave.storage.transaction import Transaction

Scope = Literal["story", "source", "category", "all"]
MAX_STOPS = 1_000
IDS_AT_ONCE = 500


class StopOrder(BaseModel):
    scope: Scope
    value: Label = Field(
        "", description="A story's id, or a source or category in any case. Empty for `all`."
    )
    reason: Label = ""


class Stop(StopOrder):
    time: datetime


def stops(tx: Transaction) -> list[Stop]:
    rows = tx.rows(select(generation_stops).order_by(generation_stops.c.time.desc()))
    return [Stop(scope=row.scope, value=row.value, reason=row.reason, time=instant(row.time)) for row in rows]


class Stops:
    def __init__(self, tx: Transaction) -> None:
        standing = stops(tx)
        stories = resolve_stories(tx, [stop.value for stop in standing if stop.scope == "story"])
        self._subjects = {(stop.scope, stop.value.casefold()) for stop in standing}
        self._subjects |= {("story", story_id) for story_id in stories.values()}

    def cover(self, references: Sequence[Entry]) -> bool:
        return any(
            (scope, value.casefold()) in self._subjects
            for entry in references
            for scope, value in (
                ("all", ""),
                ("story", entry.story_id),
                ("source", entry.article.source or ""),
                ("category", entry.article.category or ""),
            )
        )


def set_stop(tx: Transaction, catalog: Catalog, order: StopOrder) -> None:
    """What a model wrote or chose under the order goes back to plain extracts in this transaction."""
    tx.lock(narratives.name)
    clear_stop(tx, order.scope, order.value)
    tx.upsert(generation_stops, [order.model_dump() | {"time": tx.now}])
    standing = Stops(tx)
    by_a_model = (narratives.c.method == "generated") | narratives.c.document.contains(CHOSEN_LABEL)
    generated = tx.column(select(narratives.c.id).where(by_a_model))
    for start in range(0, len(generated), IDS_AT_ONCE):
        references = references_now(catalog, set(generated[start : start + IDS_AT_ONCE]))
        covered = {key for key, sources in references.items() if standing.cover(sources)}
        tx.execute(narratives.update().where(narratives.c.id.in_(covered)).values(basis=""))
        revise(tx, catalog, covered, Cause(f"An editor stopped generation. {order.reason}".strip()))


def clear_stop(tx: Transaction, scope: Scope, value: str) -> bool:
    """Text is generated again as readers ask for it. False if there was no such stop."""
    same = [stop.value for stop in stops(tx) if stop.value.casefold() == value.strip().casefold()]
    columns = generation_stops.c
    return bool(tx.execute(generation_stops.delete().where(columns.scope == scope, columns.value.in_(same))))
