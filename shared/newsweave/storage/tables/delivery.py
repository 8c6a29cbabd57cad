from sqlalchemy import BigInteger, Double

from newsweave.storage.tables.columns import field, key, table

notices = table(
    "notices",
    key("position", BigInteger),
    field("narrative_id"),
    field("story_id"),
    field("revision", BigInteger),
    field("change"),
    field("time", Double, index=True),
)
