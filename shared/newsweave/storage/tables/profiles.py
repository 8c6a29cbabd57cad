from sqlalchemy import JSON, BigInteger, Double, Index, Integer, LargeBinary

from newsweave.storage.tables.columns import field, key, table

readers = table(
    "readers",
    key("reader_id"),
    # The two parts of a `Trail`.
    field("visits"),
    field("lists"),
    field("first_arrival", Double, index=True),
    # How many articles of the reader's have been logged on that day.
    field("day", Integer),
    field("logged", Integer),
    # When the LLM's latest job on the reader was due.
    field("described_at", Double),
)
# The key is two digests, of the reader's id and of the event's. All else is null once only that is kept.
interactions = table(
    "interactions",
    key("reader", BigInteger),
    key("mark", BigInteger),
    field("received_at", Double, index=True),
    field("reader_id", optional=True),
    field("time", Double, optional=True),
    field("kind", optional=True),
    field("request_id", optional=True),
    field("article_ids", optional=True),  # With tabs between them.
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
model_outcomes = table(
    "model_outcomes",
    key("version", Integer),
    key("hour", BigInteger),
    key("partition", Integer),
    field("impressions", BigInteger),
    field("clicks", BigInteger),
)
