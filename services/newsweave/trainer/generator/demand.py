"""Examples from a running system: the narratives that readers were shown, with those readers."""

from sqlalchemy import func, select

from newsweave.config.settings import Settings
from newsweave.fusion.current import references_now
from newsweave.fusion.generator.audience import load_audience, served_ranker
from newsweave.fusion.generator.brief import Brief, brief_for
from newsweave.fusion.references import story_of
from newsweave.fusion.writing import is_worth_writing
from newsweave.storage.catalog import Catalog
from newsweave.storage.database import Database
from newsweave.storage.tables.narratives import demand
from newsweave.storage.vectors import Encode

MIN_EXAMPLES = 200
# Most narratives have one source, and teach nothing.
LOOKED_AT = 20_000


def shown_briefs(settings: Settings, database: Database, encode: Encode, limit: int) -> list[Brief]:
    """One for each of the latest stories, oldest first, so that those held out are later and unseen."""
    catalog = Catalog(database)
    latest = select(demand.c.narrative_id).group_by(demand.c.narrative_id)
    latest = latest.order_by(func.min(demand.c.time).desc(), demand.c.narrative_id).limit(LOOKED_AT)
    with database.transaction() as tx:
        ids = tx.column(latest)
        _, ranker = served_ranker(settings, database).get(tx)
    briefs: dict[str, Brief] = {}
    for key in ids:
        if story_of(key) in briefs or len(briefs) == limit:
            continue
        references = references_now(catalog, {key}).get(key, [])
        if is_worth_writing(references, settings):
            with database.transaction() as tx:
                audience = load_audience(tx, catalog, key, ranker)
            if audience:
                briefs[story_of(key)] = brief_for(references, audience, encode, settings)
    return list(briefs.values())[::-1]
