"""The record of how each revision came to be."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field
from sqlalchemy import select

from newsweave.events.stories import Change
from newsweave.schemas.attempt import Attempt
from newsweave.schemas.narrative import Narrative
from newsweave.storage.tables.narratives import narrative_audit
from newsweave.storage.transaction import Transaction

KEPT_SECONDS = 30 * 86_400


class AuditEntry(BaseModel):
    time: datetime
    revision: int
    action: Change | Literal["declined"] = Field(description="`declined`: the extracts beat the LLM's text.")
    reason: str
    source_revisions: dict[str, int] = {}
    narrative: Narrative | None = None
    attempt: Attempt | None = None


def record(tx: Transaction, narrative_id: str, entry: AuditEntry) -> None:
    row = {"narrative_id": narrative_id, "time": tx.now, "document": entry.model_dump_json()}
    tx.write(narrative_audit.insert(), [row])


def trail(tx: Transaction, narrative_id: str, limit: int) -> Sequence[AuditEntry]:
    """Newest first."""
    query = select(narrative_audit.c.document).where(narrative_audit.c.narrative_id == narrative_id)
    documents = tx.column(query.order_by(narrative_audit.c.position.desc()).limit(limit))
    return [AuditEntry.model_validate_json(document) for document in documents]
