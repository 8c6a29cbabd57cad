"""The record of how each revision came to be."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field
from sqlalchemy import select

from newsweave.events.stories import Change
from newsweave.schemas.narrative import Narrative
from newsweave.storage.tables.narratives import narrative_audit
from newsweave.storage.transaction import Transaction

KEPT_SECONDS = 30 * 86_400


class Rejection(BaseModel):
    """Something that the LLM wrote and no reader saw."""

    text: str
    source: str = Field(description="The id of the article that it was checked against.")
    evidence: str
    support: float | None = Field(description="Null if it failed before the entailment model was asked.")
    reason: str


class Attempt(BaseModel):
    """One call of the LLM."""

    model: str
    prompt_version: str
    checker: str
    rejected: list[Rejection]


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
