"""The job that replaces a wanted narrative's extracts with checked, generated text."""

from dataclasses import replace

from newsweave.config.models import ModelSettings
from newsweave.fusion.assembly import assemble
from newsweave.fusion.current import Current, basis, current_narratives, references_now
from newsweave.fusion.emphasis import emphasis
from newsweave.fusion.generator.audience import load_audience
from newsweave.fusion.generator.serving import Generator
from newsweave.fusion.plan import plan
from newsweave.fusion.writing import Writer, is_worth_writing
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
    tx: Transaction, job: Job, writer: Writer, context: Context, generator: Generator | None = None
) -> None:
    """Holds no lock while the models run, so a correction or a stop never waits for them."""
    before = _pending(tx, context, job)
    if before is None:
        return
    references = before.references
    audience = load_audience(tx, context.catalog, job.subject)
    interests = audience.topics(references[0]) if audience else []
    choice = generator.choose(tx, job.subject, references) if generator else None
    if choice:
        planned, writer = choice.plan, replace(writer, retitles=writer.retitles and not choice.title)
    else:
        planned = plan(references, emphasis=emphasis(references, interests, context.encoder.encode))
    draft = writer.write(planned, interests)
    tx.lock(narratives.name)
    after = _pending(tx, context, job)
    if after is None or basis(after.references) != basis(references):
        return
    if not (draft.sentences or draft.headline or choice):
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
    narrative = assemble(job.subject, job.revision + 1, planned, draft, choice)
    done = "wrote it" if draft.sentences else "wrote its headline" if draft.headline else "chose its text"
    written = Current(narrative, after.references, llm_tried=True, headline_tried=bool(draft.headline))
    save(tx, context.catalog, written, Cause(f"The LLM {done}.", attempt=draft.attempt))


def _pending(tx: Transaction, context: Context, job: Job) -> Current | None:
    current = current_narratives(tx, references_now(context.catalog, {job.subject})).get(job.subject)
    if not current or not current.is_stored or current.narrative.revision != job.revision:
        return None
    return current if is_worth_generating(current, Stops(tx), context.settings) else None
