"""The record of how each revision came to be."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field
from sqlalchemy import bindparam, select

from newsweave.config.durations import DAY
from newsweave.events.stories import Change
from newsweave.schemas.attempt import Attempt
from newsweave.schemas.narrative import Narrative
from newsweave.storage.tables.narratives import audited_sources, narrative_audit
from newsweave.storage.transaction import Transaction

KEPT_SECONDS = 30 * DAY
REDACTED = "[withdrawn]"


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
    tx.insert(narrative_audit, [row])
    sources = [{"article_id": each, "narrative_id": narrative_id} for each in entry.source_revisions]
    tx.insert_new(audited_sources, sources, "article_id")


def redact(tx: Transaction, article_ids: Collection[str]) -> None:
    """Removes all text that came from these articles. What happened, and when, stays."""
    holding = select(audited_sources.c.narrative_id).where(audited_sources.c.article_id.in_(article_ids))
    blanked = []
    for row in tx.rows(select(narrative_audit).where(narrative_audit.c.narrative_id.in_(holding))):
        entry = AuditEntry.model_validate_json(row.document)
        if gone := entry.source_revisions.keys() & article_ids:
            _blank(entry, gone)
            blanked.append({"at": row.position, "document": entry.model_dump_json()})
    tx.write(narrative_audit.update().where(narrative_audit.c.position == bindparam("at")), blanked)
    tx.execute(audited_sources.delete().where(audited_sources.c.article_id.in_(article_ids)))


def _blank(entry: AuditEntry, gone: set[str]) -> None:
    # The LLM saw every source, so whatever it wrote may hold words of one that is gone.
    for rejection in entry.attempt.rejected if entry.attempt else ():
        rejection.text = rejection.reason = rejection.evidence = REDACTED
    if narrative := entry.narrative:
        titles = {each.title for each in narrative.citations if each.id in gone}
        if narrative.sources[0] in gone or narrative.headline in titles or narrative.method == "generated":
            narrative.headline = narrative.short_text = REDACTED
        if gone.intersection(narrative.sources):  # It may hold another source's denial.
            narrative.short_text = REDACTED
        for sentence in narrative.sentences:
            if sentence.generated or gone.intersection(sentence.sources):
                sentence.text, sentence.evidence, sentence.passages = REDACTED, None, {}
        for citation in narrative.citations:
            if citation.id in gone:
                citation.title, citation.url = REDACTED, None


def trail(tx: Transaction, narrative_id: str, limit: int) -> Sequence[AuditEntry]:
    """Newest first."""
    query = select(narrative_audit.c.document).where(narrative_audit.c.narrative_id == narrative_id)
    documents = tx.column(query.order_by(narrative_audit.c.position.desc()).limit(limit))
    return [AuditEntry.model_validate_json(document) for document in documents]
