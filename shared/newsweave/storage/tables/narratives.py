from sqlalchemy import BigInteger, Boolean, Double, Index

from newsweave.storage.tables.columns import field, key, serial, table

analyses = table(
    "analyses",
    key("article_id"),
    field("digest"),
    field("notify", Boolean),
    field("change", BigInteger, index=True),
    # An article that waits has a priority, and neither genre nor document.
    field("priority", Double, index=True, optional=True),
    field("genre", optional=True),
    field("document", optional=True),
)
narratives = table(
    "narratives",
    key("id"),
    field("story_id", index=True),
    field("revision", BigInteger),
    field("basis"),
    field("llm_tried", Boolean),
    field("headline_tried", Boolean),
    field("method", optional=True),
    field("document", optional=True),
    field("updated_at", Double, index=True),
    # When an article of its story expires, which has no event.
    field("review_at", Double, index=True, optional=True),
)
retractions = table("retractions", key("story_id"), field("reason"), field("time", Double))
narrative_audit = table(
    "narrative_audit",
    serial("position"),
    field("narrative_id", index=True),
    field("time", Double, index=True),
    field("document"),
)
# Which narratives' audit trails hold text of an article.
audited_sources = table("audited_sources", key("article_id"), key("narrative_id"))
generation_stops = table(
    "generation_stops", key("scope"), key("value"), field("reason"), field("time", Double)
)
demand = table(
    "demand",
    key("reader_id"),
    key("narrative_id"),
    field("time", Double),
    Index("ix_demand_narrative_id", "narrative_id"),
)
shown_cards = table(
    "shown_cards", key("minute", BigInteger), field("shown", BigInteger), field("written", BigInteger)
)
