from sqlalchemy import JSON, BigInteger, Double, Index, Integer

from newsweave.storage.tables.columns import field, key, table

# What each reader was served, saw and clicked: the source of repeated exposure, and of training data.
reader_log = table(
    "reader_log",
    key("reader_id"),
    key("id"),
    field("time", Double),
    field("received_at", Double, index=True),
    field("kind"),
    field("request_id", optional=True),
    field("article_ids", JSON),
    Index("ix_reader_log_latest", "reader_id", "kind", "time"),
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
model_outcomes = table(
    "model_outcomes",
    key("version", Integer),
    key("hour", BigInteger),
    key("partition", Integer),
    field("impressions", BigInteger),
    field("clicks", BigInteger),
)
