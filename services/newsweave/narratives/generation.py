"""The job that replaces a wanted narrative's extracts with checked, generated text."""

from newsweave.config.models import ModelSettings
from newsweave.fusion.assembly import assemble
from newsweave.fusion.checking import Entailment
from newsweave.fusion.current import Current, basis, current_narratives, references_now
from newsweave.fusion.generator.serving import Generator
from newsweave.fusion.plan import plan
from newsweave.fusion.writing import is_worth_writing, write
from newsweave.models.llm import Llm
from newsweave.narratives.audit import AuditEntry, record
from newsweave.narratives.revisions import Cause, save
from newsweave.narratives.stops import Stops
from newsweave.runtime.jobs import Job
from newsweave.runtime.service import Context
from newsweave.schemas.fields import instant
from newsweave.storage.tables.narratives import narratives
from newsweave.storage.transaction import Transaction


def is_worth_generating(current: Current, stops: Stops, settings: ModelSettings) -> bool:
    references = current.references
    return not current.llm_tried and is_worth_writing(references, settings) and not stops.cover(references)


def generate(
    tx: Transaction,
    job: Job,
    llm: Llm,
    context: Context,
    entailment: Entailment,
    generator: Generator | None = None,
) -> None:
    """Holds no lock while the models run, so a correction or a stop never waits for them."""
    before = _pending(tx, context, job)
    if before is None:
        return
    personal = generator.write(tx, job.subject, before.references, entailment) if generator else None
    draft = personal or write(plan(before.references), llm, entailment, context.settings)
    tx.lock(narratives.name)
    after = _pending(tx, context, job)
    if after is None or basis(after.references) != basis(before.references):
        return
    if draft.writer is None:
        tx.execute(narratives.update().where(narratives.c.id == job.subject).values(llm_tried=True))
        entry = AuditEntry(
            time=instant(tx.now),
            revision=job.revision,
            action="declined",
            reason="Nothing that the LLM wrote was as good as the extracts.",
            source_revisions={each.id: each.revision for each in after.references},
            attempt=draft.attempt,
        )
        record(tx, job.subject, entry)
        return
    narrative = assemble(
        job.subject, job.revision + 1, plan(after.references), draft.sentences, draft.writer, draft.headline
    )
    cause = Cause(
        f"The LLM {'chose its text' if draft.writer.only_chose else 'rewrote it'}.", attempt=draft.attempt
    )
    save(tx, context.catalog, Current(narrative, after.references, llm_tried=True), cause)


def _pending(tx: Transaction, context: Context, job: Job) -> Current | None:
    current = current_narratives(tx, references_now(context.catalog, {job.subject})).get(job.subject)
    if not current or not current.is_stored or current.narrative.revision != job.revision:
        return None
    return current if is_worth_generating(current, Stops(tx), context.settings) else None
