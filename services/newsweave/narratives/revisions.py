"""Brings stored narratives into line with their sources, and announces each change."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from math import inf
from typing import Any

from sqlalchemy import bindparam, literal, select

from newsweave.events.stories import NARRATIVES, Change, NarrativeChanged
from newsweave.fusion.current import Current, basis, current_narratives, references_now, successor
from newsweave.fusion.references import focal_articles, story_of
from newsweave.narratives.audit import AuditEntry, record, trail
from newsweave.narratives.significance import is_breaking, is_materially_new, lost_its_footing, told
from newsweave.schemas.attempt import Attempt
from newsweave.schemas.fields import instant
from newsweave.schemas.narrative import Narrative
from newsweave.storage.catalog import Catalog
from newsweave.storage.entries import Entry
from newsweave.storage.numbering import first_revision
from newsweave.storage.prepared import Prepared
from newsweave.storage.stories import former_ids, resolve_stories
from newsweave.storage.tables.delivery import follows
from newsweave.storage.tables.narratives import demand, narratives
from newsweave.storage.transaction import Transaction

RECALLED_REVISIONS = 8
_DOCUMENT = Prepared(select(narratives.c.document).where(narratives.c.id == bindparam("id")))
_EMPTY = (
    narratives.update()
    .where(narratives.c.id == bindparam("key"))
    .values(document=None, method=None, basis="", revision=narratives.c.revision + 1)
    .returning(narratives.c.revision)
)


@dataclass(frozen=True)
class Cause:
    reason: str
    notify: bool = True
    attempt: Attempt | None = None
    on_demand: bool = False
    corrects: bool = False


def revise(tx: Transaction, catalog: Catalog, ids: Collection[str], cause: Cause) -> dict[str, Current]:
    """Stores or retracts each narrative, and returns those that stand. Locks the narratives."""
    if not ids:
        return {}
    tx.lock(narratives.name)
    current = current_narratives(tx, references_now(catalog, ids))
    for each in current.values():
        if not each.is_stored:
            save(tx, catalog, each, cause)
    for narrative_id in [each for each in sorted(set(ids) - current.keys()) if _stored(tx, each)]:
        _retract(tx, catalog, narrative_id, cause)
    _schedule_reviews(tx, catalog, ids)
    return current


def overtake(tx: Transaction, catalog: Catalog, served: Mapping[str, int]) -> None:
    """Announces a revision above each that was served, whose sources have since changed or gone.

    The caller has locked the narratives.
    """
    cause = Cause("A source changed just as a reader was shown it.", on_demand=True, corrects=True)
    current = current_narratives(tx, references_now(catalog, served))
    stored = stored_revisions(tx, served)
    for key, revision in served.items():
        last = max(revision, stored.get(key, 0))
        if each := current.get(key):
            renumbered = each.narrative.model_copy(update={"revision": last + 1})
            save(tx, catalog, replace(each, narrative=renumbered), cause)
        else:
            row = {"id": key, "story_id": story_of(key), "revision": last, "basis": "", "updated_at": tx.now}
            tx.upsert(narratives, [row | {"llm_tried": False, "headline_tried": False}])
            _retract(tx, catalog, key, cause)
    _schedule_reviews(tx, catalog, served)


def stored_revisions(tx: Transaction, ids: Collection[str]) -> dict[str, int]:
    return {
        row.id: row.revision
        for row in tx.rows(select(*narratives.c["id", "revision"]).where(narratives.c.id.in_(list(ids))))
    }


def revise_stories(
    tx: Transaction, catalog: Catalog, story_ids: Collection[str], cause: Cause
) -> dict[str, Current]:
    """Only narratives that a reader has been shown or follows are stored, so only they cost anything."""
    if not story_ids:
        return {}
    stored = tx.column(select(narratives.c.id).where(narratives.c.story_id.in_(story_ids)))
    ids = [*story_ids, *former_ids(tx, story_ids)]
    followed = tx.column(select(follows.c.story_id).where(follows.c.story_id.in_(ids)).distinct())
    stories = catalog.stories(resolve_stories(tx, followed).values()) if followed else {}
    newest = [key for story in stories.values() for key in list(focal_articles(story))[:1]]
    return revise(tx, catalog, {*stored, *newest}, cause)


def save(tx: Transaction, catalog: Catalog, current: Current, cause: Cause) -> None:
    narrative, before = current.narrative, _stored(tx, current.narrative.id)
    row = {
        "id": narrative.id,
        "story_id": narrative.story_id,
        "revision": narrative.revision,
        "basis": basis(current.references),
        "llm_tried": current.llm_tried,
        "headline_tried": current.headline_tried,
        "method": narrative.method,
        "document": narrative.model_dump_json(),
        "updated_at": tx.now,
    }
    tx.upsert(narratives, [row])
    _announce(
        tx,
        narrative.id,
        narrative.revision,
        "created" if narrative.revision == first_revision(tx) else "updated",
        cause,
        current,
        materially_new=_is_news(tx, catalog, current, before, cause),
        corrected=cause.corrects
        or (lost_its_footing(tx, catalog, before) and told(narrative) != told(before)),
    )


def _is_news(
    tx: Transaction, catalog: Catalog, current: Current, before: Narrative | None, cause: Cause
) -> bool:
    """A bare headline is no news yet, and what follows it is compared with the last full text."""
    focal = current.references[0]
    if not focal.analysis:
        return False
    if before is None:
        return not cause.on_demand or is_breaking(tx, focal)
    if before.is_headline_only:
        earlier = (each.narrative for each in trail(tx, before.id, RECALLED_REVISIONS))
        before = next((each for each in earlier if each and not each.is_headline_only), None)
    return is_materially_new(current, before, catalog) if before else is_breaking(tx, focal)


def _retract(tx: Transaction, catalog: Catalog, narrative_id: str, cause: Cause) -> None:
    heir = successor(tx, catalog, narrative_id)
    corrected = cause.corrects or lost_its_footing(tx, catalog, _stored(tx, narrative_id))
    revision = tx.value(_EMPTY, {"key": narrative_id, "updated_at": tx.now})
    change: Change = "merged" if heir else "retracted"
    _announce(tx, narrative_id, revision, change, cause, None, corrected=corrected, replaced_by=heir)
    if heir:
        revise(tx, catalog, [heir], replace(cause, corrects=False))
        _pass_on_readers(tx, narrative_id, heir)


def _stored(tx: Transaction, narrative_id: str) -> Narrative | None:
    [(document,)] = tx.run(_DOCUMENT, id=narrative_id) or [(None,)]
    return Narrative.model_validate_json(document) if document else None


def _pass_on_readers(tx: Transaction, narrative_id: str, heir: str) -> None:
    """Whoever read the merged narrative must hear of corrections to its sources."""
    tx.lock(demand.name)  # Or it could copy a row that an erasure is deleting.
    readers = select(demand.c.reader_id, literal(heir), demand.c.time).where(
        demand.c.narrative_id == narrative_id
    )
    columns = ["reader_id", "narrative_id", "time"]
    tx.execute(tx.insert_into(demand).from_select(columns, readers).on_conflict_do_nothing())


def _schedule_reviews(tx: Transaction, catalog: Catalog, ids: Collection[str]) -> None:
    stories = catalog.stories(map(story_of, ids))
    rows = [{"key": each, "due": _next_change(stories.get(story_of(each), []), tx.now)} for each in ids]
    due = bindparam("due", type_=narratives.c.review_at.type)
    changed = narratives.c.id == bindparam("key"), narratives.c.review_at.is_distinct_from(due)
    tx.write(narratives.update().where(*changed).values(review_at=due), rows)


def _next_change(story: Sequence[Entry], now: float) -> float | None:
    moments = (moment for each in story for moment in each.article.live_span)
    return min((each for each in moments if now < each < inf), default=None)


def _announce(
    tx: Transaction,
    narrative_id: str,
    revision: int,
    change: Change,
    cause: Cause,
    current: Current | None,
    **details: Any,
) -> None:
    event = NarrativeChanged(
        narrative_id=narrative_id,
        story_id=story_of(narrative_id),
        revision=revision,
        change=change,
        time=tx.now,
        notify=cause.notify,
        **details,
    )
    tx.emit(NARRATIVES, [event])
    entry = AuditEntry(
        time=instant(tx.now),
        revision=revision,
        action=change,
        reason=cause.reason,
        source_revisions={each.id: each.revision for each in current.references} if current else {},
        narrative=current and current.narrative,
        attempt=cause.attempt,
    )
    record(tx, narrative_id, entry)
