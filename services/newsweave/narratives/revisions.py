"""Brings stored narratives into line with their sources, and announces each change."""

from collections.abc import Collection
from typing import Literal

from sqlalchemy import select

from newsweave.events.stories import NARRATIVES, NarrativeChanged
from newsweave.fusion.current import Current, basis, current_narratives, references_now
from newsweave.fusion.references import story_of
from newsweave.storage.catalog import Catalog
from newsweave.storage.tables.narratives import narratives
from newsweave.storage.transaction import Transaction


def revise(tx: Transaction, catalog: Catalog, ids: Collection[str]) -> dict[str, Current]:
    """Stores or retracts each narrative, and returns those that stand. Locks the narratives."""
    if not ids:
        return {}
    tx.lock(narratives.name)
    current = current_narratives(tx, references_now(catalog, ids))
    for each in current.values():
        if not each.is_stored:
            save(tx, each)
    gone = narratives.update().where(
        narratives.c.id.in_(set(ids) - current.keys()), narratives.c.document.is_not(None)
    )
    retract = gone.values(document=None, basis="", revision=narratives.c.revision + 1)
    for narrative_id, revision in tx.rows(retract.returning(narratives.c.id, narratives.c.revision)):
        _announce(tx, narrative_id, revision, "retracted")
    return current


def revise_stories(tx: Transaction, catalog: Catalog, story_ids: Collection[str]) -> None:
    """Only narratives that a reader has been shown are stored, so only they cost anything here."""
    revise(tx, catalog, set(tx.column(select(narratives.c.id).where(narratives.c.story_id.in_(story_ids)))))


def save(tx: Transaction, current: Current) -> None:
    narrative = current.narrative
    row = {
        "id": narrative.id,
        "story_id": narrative.story_id,
        "revision": narrative.revision,
        "basis": basis(current.references),
        "llm_tried": current.llm_tried,
        "document": narrative.model_dump_json(),
    }
    tx.upsert(narratives, [row])
    _announce(tx, narrative.id, narrative.revision, "created" if narrative.revision == 1 else "updated")


def _announce(
    tx: Transaction, narrative_id: str, revision: int, change: Literal["created", "updated", "retracted"]
) -> None:
    event = NarrativeChanged(
        narrative_id=narrative_id,
        story_id=story_of(narrative_id),
        revision=revision,
        change=change,
        time=tx.now,
    )
    tx.emit(NARRATIVES, [event])
