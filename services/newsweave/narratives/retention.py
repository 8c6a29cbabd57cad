from sqlalchemy import exists, select

from newsweave.config.durations import DAY
from newsweave.config.settings import Settings
from newsweave.narratives import audit
from newsweave.runtime.jobs import Kind, cancel_unless
from newsweave.storage.tables.narratives import (
    audited_sources,
    demand,
    narrative_audit,
    narratives,
    retractions,
)
from newsweave.storage.tables.relations import placements, story_aliases
from newsweave.storage.tables.runtime import jobs
from newsweave.storage.transaction import Transaction

DEMAND_SECONDS = 7 * DAY


def expire(settings: Settings, tx: Transaction) -> None:
    """A narrative's row lasts as long as its story, so that its revisions never start again."""
    tx.execute(
        narratives.delete().where(
            narratives.c.document.is_(None),
            ~exists().where(placements.c.story_id == narratives.c.story_id),
            ~exists().where(story_aliases.c.id == narratives.c.story_id),
        )
    )
    tx.execute(demand.delete().where(demand.c.time < tx.now - min(DEMAND_SECONDS, settings.reader_seconds)))
    stands = exists().where(narratives.c.id == jobs.c.subject, narratives.c.document.is_not(None))
    cancel_unless(tx, Kind.NARRATIVE, stands.where(narratives.c.revision == jobs.c.revision))
    cancel_unless(tx, Kind.HEADLINE, stands)
    kept = select(narratives.c.id)
    tx.execute(
        retractions.delete().where(
            ~exists().where(placements.c.story_id == retractions.c.story_id),
            ~exists().where(story_aliases.c.id == retractions.c.story_id),
        )
    )
    old = narrative_audit.c.time < tx.now - min(audit.KEPT_SECONDS, settings.article_seconds)
    tx.execute(narrative_audit.delete().where(old | narrative_audit.c.narrative_id.not_in(kept)))
    audited = exists().where(narrative_audit.c.narrative_id == audited_sources.c.narrative_id)
    tx.execute(audited_sources.delete().where(~audited))
