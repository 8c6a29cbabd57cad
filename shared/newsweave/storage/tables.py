"""Every table, under the one service that writes it. Times are Unix seconds.

A `change` column holds a number from `Transaction.advance`, by which views follow the table.
"""

from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)

metadata = MetaData()


def _key(name: str, kind: Any = Text) -> Column[Any]:
    return Column(name, kind, primary_key=True, autoincrement=False)


def _serial(name: str) -> Column[Any]:
    return Column(name, BigInteger().with_variant(Integer, "sqlite"), primary_key=True)


def _field(name: str, kind: Any = Text, *, index: bool = False, optional: bool = False) -> Column[Any]:
    return Column(name, kind, nullable=optional, index=index)


def _table(name: str, *parts: Any, **options: Any) -> Table:
    return Table(name, metadata, *parts, **options)


# The runtime

sequences = _table("sequences", _key("name"), _field("value", BigInteger))
outbox = _table(
    "outbox",
    _serial("position"),
    _field("topic"),
    _field("key"),
    _field("payload"),
    Index("ix_outbox_topic", "topic", "position"),
    sqlite_autoincrement=True,  # A trimmed position must never be given out again.
)
offsets = _table("offsets", _key("consumer"), _key("partition", Integer), _field("position", BigInteger))
dead_letters = _table(
    "dead_letters",
    _serial("id"),
    _field("consumer"),
    _field("topic"),
    _field("key", index=True),
    _field("payload"),
    _field("reason"),
    _field("time", Double),
    sqlite_autoincrement=True,
)
jobs = _table(
    "jobs",
    _key("kind"),
    _key("subject"),
    _key("revision", BigInteger),
    _field("priority", Integer),
    _field("demand", Double),
    _field("not_before", Double),
    _field("expires_at", Double),
    _field("attempts", Integer),
    _field("lease", optional=True),
)
Index("ix_jobs_order", jobs.c.priority, jobs.c.demand.desc(), jobs.c.expires_at.desc())
llm_usage = _table("llm_usage", _key("hour", BigInteger), _field("calls", Integer))

# ingest

articles = _table(
    "articles",
    _key("id"),
    _field("revision", BigInteger),
    _field("change", BigInteger, index=True),
    _field("status"),
    _field("received_at", Double),
    _field("fingerprints", JSON),
    _field("document"),
)

# themes

themes = _table(
    "themes", _key("article_id"), _field("revision", BigInteger), _field("method"), _field("themes", JSON)
)

# embedding

encoders = _table("encoders", _key("name"))
vectors = _table(
    "vectors",
    _key("article_id"),
    _field("revision", BigInteger),
    _field("semantic", LargeBinary),
    _field("theme", LargeBinary),
)

# relations

placements = _table(
    "placements",
    _key("article_id"),
    _field("revision", BigInteger),
    _field("change", BigInteger, index=True),
    _field("story_id", index=True),
    _field("angle", Integer),
    _field("published_at", Double, index=True),
    _field("withdrawn", Boolean),
)

# profiles

seen_interactions = _table("seen_interactions", _key("digest"), _field("received_at", Double))
history = _table(
    "history", _key("reader_id"), _key("article_id"), _field("time", Double), _field("clicks", Integer)
)
interests = _table(
    "interests",
    _key("reader_id"),
    _key("origin"),
    _field("phrases", JSON),
    _field("vectors", LargeBinary),
    _field("time", Double),
)
counters = _table(
    "counters",
    _key("article_id"),
    _key("minute", BigInteger),
    _key("partition", Integer),
    _field("clicks", BigInteger),
    _field("impressions", BigInteger),
    _field("change", BigInteger),
    Index("ix_counters_change", "partition", "change"),
)
erased_readers = _table("erased_readers", _key("digest"), _field("time", Double))

# narratives

narratives = _table(
    "narratives",
    _key("id"),
    _field("story_id", index=True),
    _field("revision", BigInteger),
    _field("basis"),
    _field("llm_tried", Boolean),
    _field("document", optional=True),
)
demand = _table("demand", _key("reader_id"), _key("narrative_id"), _field("time", Double))

# delivery

notices = _table(
    "notices",
    _key("position", BigInteger),
    _field("narrative_id"),
    _field("story_id"),
    _field("revision", BigInteger),
    _field("change"),
    _field("time", Double, index=True),
)
