from sqlalchemy import BigInteger, Boolean, Double, Index, Integer

from newsweave.storage.tables.columns import field, key, serial, table

sequences = table("sequences", key("name"), field("value", BigInteger))
outbox = table(
    "outbox",
    serial("position"),
    field("topic"),
    field("key"),
    field("payload"),
    field("time", Double),
    field("only_for", optional=True),  # The one consumer that a redriven dead letter is meant for.
    Index("ix_outbox_topic", "topic", "position"),
    sqlite_autoincrement=True,  # A trimmed position must never be given out again.
)
shipments = table(
    "shipments",
    key("sequence", BigInteger),
    field("topic"),
    field("partition", Integer),
    field("messages"),
    field("last", BigInteger),
    field("partitions", Integer, optional=True),  # How many the topic had when the keys were spread.
    field("size", Integer),
    field("sent", Boolean, index=True),
    Index("ix_shipments_unread", "topic", "partition", "last"),
)
offsets = table(
    "offsets",
    key("consumer"),
    key("partition", Integer),
    field("position", BigInteger),
    field("sequence", BigInteger),
    field("topic_id"),
)
backlogs = table("backlogs", key("topic"), field("waiting", BigInteger))
dead_letters = table(
    "dead_letters",
    serial("id"),
    field("consumer"),
    field("topic"),
    field("key", index=True),
    field("payload"),
    field("reason"),
    field("time", Double, index=True),
    sqlite_autoincrement=True,
)
jobs = table(
    "jobs",
    key("kind"),
    key("subject"),
    key("revision", BigInteger),
    field("demand", Double),
    field("not_before", Double),
    field("asked_at", Double),
    field("attempts", Integer),
    field("lease", optional=True),
    field("queued_at", Double, optional=True),  # `asked_at` is the last time, and this the first.
)
Index("ix_jobs_order", jobs.c.kind, jobs.c.demand.desc(), jobs.c.asked_at.desc())
llm_workers = table("llm_workers", key("id"), field("state"), field("time", Double))
llm_usage = table("llm_usage", key("hour", BigInteger), key("kind"), field("calls", Integer))
