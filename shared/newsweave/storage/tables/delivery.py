from sqlalchemy import BigInteger, Double, Index, Integer

from newsweave.storage.tables.columns import field, key, table

notices = table(
    "notices",
    key("position", BigInteger),
    field("narrative_id"),
    field("story_id"),
    field("time", Double, index=True),
    field("event"),
)
follows = table("follows", key("reader_id"), key("story_id"), field("time", Double))
Index("ix_follows_story_id", follows.c.story_id)
webhooks = table(
    "webhooks",
    key("id"),
    field("url"),
    field("secret"),
    field("position", BigInteger),
    field("due_at", Double),
    field("failures", Integer),
    field("error", optional=True),
)
