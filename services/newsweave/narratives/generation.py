"""The job that replaces a wanted narrative's extracts with checked, generated text."""

from newsweave.fusion.assembly import Writer, assemble
from newsweave.fusion.current import Current, basis, current_narratives, references_now
from newsweave.models.llm import Llm
from newsweave.narratives.checking import Entailment
from newsweave.narratives.revisions import Cause, save
from newsweave.narratives.stops import Stops
from newsweave.narratives.writing import write
from newsweave.runtime.jobs import Job
from newsweave.storage.catalog import Catalog
from newsweave.storage.tables.narratives import narratives
from newsweave.storage.transaction import Transaction
from newsweave.text.language import is_english


def is_worth_generating(current: Current) -> bool:
    """One source has nothing to fuse, and the checker reads only English."""
    return (
        not current.llm_tried
        and len(current.narrative.sources) > 1
        and all(is_english(entry.article) for entry in current.references)
    )


def generate(tx: Transaction, job: Job, llm: Llm, catalog: Catalog, entailment: Entailment) -> None:
    before = _pending(tx, catalog, job)
    if before is None:
        return
    draft = write(before.references, llm, entailment)
    tx.lock(narratives.name)
    after = _pending(tx, catalog, job)
    if after is None or basis(after.references) != basis(before.references):
        return
    if draft is None:
        tx.execute(narratives.update().where(narratives.c.id == job.subject).values(llm_tried=True))
        return
    narrative = assemble(
        job.subject,
        job.revision + 1,
        draft.sentences,
        after.references,
        Writer(draft.model, "1"),
        draft.headline,
    )
    save(tx, catalog, Current(narrative, after.references, llm_tried=True), Cause("The LLM rewrote it."))


def _pending(tx: Transaction, catalog: Catalog, job: Job) -> Current | None:
    current = current_narratives(tx, references_now(catalog, {job.subject})).get(job.subject)
    if current and Stops(tx).cover(current.references):
        return None
    return current if current and current.is_stored and current.narrative.revision == job.revision else None
