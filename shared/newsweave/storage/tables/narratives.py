from sqlalchemy import BigInteger, Boolean, Double

from newsweave.storage.tables.columns import field, key, table

narratives = table(
    "narratives",
    key("id"),
    field("story_id", index=True),
    field("revision", BigInteger),
    field("basis"),
    field("llm_tried", Boolean),
    field("document", optional=True),
)
demand = table("demand", key("reader_id"), key("narrative_id"), field("time", Double))
