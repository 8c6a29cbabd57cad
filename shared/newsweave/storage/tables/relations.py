from sqlalchemy import BigInteger, Boolean, Double, Integer

from newsweave.storage.tables.columns import field, key, table

placements = table(
    "placements",
    key("article_id"),
    field("revision", BigInteger),
    field("change", BigInteger, index=True),
    field("story_id", index=True),
    field("angle", Integer),
    field("published_at", Double, index=True),
    field("withdrawn", Boolean),
)
