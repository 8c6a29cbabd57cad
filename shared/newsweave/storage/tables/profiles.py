from sqlalchemy import JSON, BigInteger, Double, Index, Integer, LargeBinary

from newsweave.storage.tables.columns import field, key, table

seen_interactions = table("seen_interactions", key("digest"), field("received_at", Double, index=True))
history = table(
    "history",
    key("reader_id"),
    key("article_id"),
    field("time", Double),
    field("clicks", Integer),
    field("received_at", Double, index=True),
)
interests = table(
    "interests",
    key("reader_id"),
    key("origin"),
    field("phrases", JSON),
    field("vectors", LargeBinary),
    field("time", Double),
)
counters = table(
    "counters",
    key("article_id"),
    key("minute", BigInteger),
    key("partition", Integer),
    field("clicks", BigInteger),
    # Only a reader's first click on an article, so that nobody can click a story into trending.
    field("readers", BigInteger),
    field("received_at", Double, index=True),
    field("impressions", BigInteger),
    # The clicks that chance would give, in millionths: an impression adds one over its list's length.
    field("chances", BigInteger),
    field("change", BigInteger),
    Index("ix_counters_change", "partition", "change"),
)
erased_readers = table("erased_readers", key("digest"), field("time", Double))
