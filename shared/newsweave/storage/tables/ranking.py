from sqlalchemy import JSON, Double

from newsweave.storage.tables.columns import field, key, table

# The feeds that each reader was served, for training.
reader_log = table(
    "reader_log",
    key("reader_id"),
    key("request_id"),
    field("time", Double, index=True),
    field("article_ids", JSON),
)
mutes = table(
    "mutes",
    key("reader_id"),
    field("themes", JSON),
    field("sources", JSON),
    field("time", Double, index=True),
)
editorial_rules = table(
    "editorial_rules",
    key("action"),
    key("target"),
    key("value"),
    field("created_at", Double),
    field("expires_at", Double, optional=True),
)
