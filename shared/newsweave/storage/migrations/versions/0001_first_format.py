"""The first stored format."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "applied_rights",
        sa.Column("digest", sa.Text(), autoincrement=False),
        sa.PrimaryKeyConstraint("digest"),
    )
    op.create_table(
        "articles",
        sa.Column("id", sa.Text(), autoincrement=False),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.Column("change", sa.BigInteger(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("received_at", sa.Double(), nullable=False),
        sa.Column("fingerprints", sa.JSON(), nullable=False),
        sa.Column("guid", sa.Text(), nullable=True),
        sa.Column("link", sa.Text(), nullable=True),
        sa.Column("document", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("ix_articles_arrival", "articles", ["received_at", "status"])
    op.create_index(op.f("ix_articles_change"), "articles", ["change"])
    op.create_index(op.f("ix_articles_guid"), "articles", ["guid"])
    op.create_index(op.f("ix_articles_link"), "articles", ["link"])
    op.create_table(
        "audited_sources",
        sa.Column("article_id", sa.Text(), autoincrement=False),
        sa.Column("narrative_id", sa.Text(), autoincrement=False),
        sa.PrimaryKeyConstraint("article_id", "narrative_id"),
    )
    op.create_table(
        "backlogs",
        sa.Column("topic", sa.Text(), autoincrement=False),
        sa.Column("waiting", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("topic"),
    )
    op.create_table(
        "counters",
        sa.Column("article_id", sa.Text(), autoincrement=False),
        sa.Column("minute", sa.BigInteger(), autoincrement=False),
        sa.Column("partition", sa.Integer(), autoincrement=False),
        sa.Column("clicks", sa.BigInteger(), nullable=False),
        sa.Column("readers", sa.BigInteger(), nullable=False),
        sa.Column("received_at", sa.Double(), nullable=False),
        sa.Column("impressions", sa.BigInteger(), nullable=False),
        sa.Column("chances", sa.BigInteger(), nullable=False),
        sa.Column("change", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("article_id", "minute", "partition"),
    )
    op.create_index("ix_counters_change", "counters", ["partition", "change"])
    op.create_index(op.f("ix_counters_received_at"), "counters", ["received_at"])
    op.create_table(
        "dead_letters",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("consumer", sa.Text(), nullable=False),
        sa.Column("topic", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("payload", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("time", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_dead_letters_key"), "dead_letters", ["key"])
    op.create_index(op.f("ix_dead_letters_time"), "dead_letters", ["time"])
    op.create_table(
        "demand",
        sa.Column("reader_id", sa.Text(), autoincrement=False),
        sa.Column("narrative_id", sa.Text(), autoincrement=False),
        sa.Column("time", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("reader_id", "narrative_id"),
    )
    op.create_index("ix_demand_narrative_id", "demand", ["narrative_id"])
    op.create_table(
        "deployments",
        sa.Column("name", sa.Text(), autoincrement=False),
        sa.Column("encoder", sa.Text(), autoincrement=False),
        sa.Column("live", sa.Integer(), nullable=False),
        sa.Column("challenger", sa.Integer(), nullable=False),
        sa.Column("percent", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("name", "encoder"),
    )
    op.create_table(
        "editorial_rules",
        sa.Column("action", sa.Text(), autoincrement=False),
        sa.Column("target", sa.Text(), autoincrement=False),
        sa.Column("value", sa.Text(), autoincrement=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("expires_at", sa.Double(), nullable=True),
        sa.PrimaryKeyConstraint("action", "target", "value"),
    )
    op.create_table(
        "encoders", sa.Column("name", sa.Text(), autoincrement=False), sa.PrimaryKeyConstraint("name")
    )
    op.create_table(
        "erased_readers",
        sa.Column("digest", sa.Text(), autoincrement=False),
        sa.Column("time", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("digest"),
    )
    op.create_table(
        "follows",
        sa.Column("reader_id", sa.Text(), autoincrement=False),
        sa.Column("story_id", sa.Text(), autoincrement=False),
        sa.Column("time", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("reader_id", "story_id"),
    )
    op.create_index("ix_follows_story_id", "follows", ["story_id"])
    op.create_table(
        "generation_stops",
        sa.Column("scope", sa.Text(), autoincrement=False),
        sa.Column("value", sa.Text(), autoincrement=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("time", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("scope", "value"),
    )
    op.create_table(
        "interactions",
        sa.Column("reader", sa.BigInteger(), autoincrement=False),
        sa.Column("mark", sa.BigInteger(), autoincrement=False),
        sa.Column("received_at", sa.Double(), nullable=False),
        sa.Column("reader_id", sa.Text(), nullable=True),
        sa.Column("time", sa.Double(), nullable=True),
        sa.Column("kind", sa.Text(), nullable=True),
        sa.Column("request_id", sa.Text(), nullable=True),
        sa.Column("article_ids", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("reader", "mark"),
    )
    op.create_index(op.f("ix_interactions_received_at"), "interactions", ["received_at"])
    op.create_table(
        "interests",
        sa.Column("reader_id", sa.Text(), autoincrement=False),
        sa.Column("origin", sa.Text(), autoincrement=False),
        sa.Column("phrases", sa.JSON(), nullable=False),
        sa.Column("vectors", sa.LargeBinary(), nullable=False),
        sa.Column("time", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("reader_id", "origin"),
    )
    op.create_table(
        "jobs",
        sa.Column("kind", sa.Text(), autoincrement=False),
        sa.Column("subject", sa.Text(), autoincrement=False),
        sa.Column("revision", sa.BigInteger(), autoincrement=False),
        sa.Column("demand", sa.Double(), nullable=False),
        sa.Column("not_before", sa.Double(), nullable=False),
        sa.Column("asked_at", sa.Double(), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("lease", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("kind", "subject", "revision"),
    )
    op.create_index(
        "ix_jobs_order",
        "jobs",
        ["kind", sa.literal_column("demand DESC"), sa.literal_column("asked_at DESC")],
    )
    op.create_table(
        "llm_usage",
        sa.Column("hour", sa.BigInteger(), autoincrement=False),
        sa.Column("kind", sa.Text(), autoincrement=False),
        sa.Column("calls", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("hour", "kind"),
    )
    op.create_table(
        "model_outcomes",
        sa.Column("version", sa.Integer(), autoincrement=False),
        sa.Column("hour", sa.BigInteger(), autoincrement=False),
        sa.Column("partition", sa.Integer(), autoincrement=False),
        sa.Column("impressions", sa.BigInteger(), nullable=False),
        sa.Column("clicks", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("version", "hour", "partition"),
    )
    op.create_table(
        "model_versions",
        sa.Column("name", sa.Text(), autoincrement=False),
        sa.Column("version", sa.Integer(), autoincrement=False),
        sa.Column("encoder", sa.Text(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("passed", sa.Boolean(), nullable=False),
        sa.Column("scores", sa.JSON(), nullable=False),
        sa.Column("replaced", sa.Integer(), nullable=True),
        sa.Column("checksum", sa.Text(), nullable=False),
        sa.Column("weights", sa.LargeBinary(), nullable=True),
        sa.PrimaryKeyConstraint("name", "version"),
    )
    op.create_table(
        "mutes",
        sa.Column("reader_id", sa.Text(), autoincrement=False),
        sa.Column("themes", sa.JSON(), nullable=False),
        sa.Column("sources", sa.JSON(), nullable=False),
        sa.Column("time", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("reader_id"),
    )
    op.create_index(op.f("ix_mutes_time"), "mutes", ["time"])
    op.create_table(
        "narrative_audit",
        sa.Column("position", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("narrative_id", sa.Text(), nullable=False),
        sa.Column("time", sa.Double(), nullable=False),
        sa.Column("document", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("position"),
    )
    op.create_index(op.f("ix_narrative_audit_narrative_id"), "narrative_audit", ["narrative_id"])
    op.create_index(op.f("ix_narrative_audit_time"), "narrative_audit", ["time"])
    op.create_table(
        "narratives",
        sa.Column("id", sa.Text(), autoincrement=False),
        sa.Column("story_id", sa.Text(), nullable=False),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.Column("basis", sa.Text(), nullable=False),
        sa.Column("llm_tried", sa.Boolean(), nullable=False),
        sa.Column("headline_tried", sa.Boolean(), nullable=False),
        sa.Column("method", sa.Text(), nullable=True),
        sa.Column("document", sa.Text(), nullable=True),
        sa.Column("updated_at", sa.Double(), nullable=False),
        sa.Column("review_at", sa.Double(), nullable=True),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index(op.f("ix_narratives_review_at"), "narratives", ["review_at"])
    op.create_index(op.f("ix_narratives_story_id"), "narratives", ["story_id"])
    op.create_index(op.f("ix_narratives_updated_at"), "narratives", ["updated_at"])
    op.create_table(
        "notices",
        sa.Column("position", sa.BigInteger(), autoincrement=False),
        sa.Column("narrative_id", sa.Text(), nullable=False),
        sa.Column("story_id", sa.Text(), nullable=False),
        sa.Column("time", sa.Double(), nullable=False),
        sa.Column("event", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("position"),
    )
    op.create_index(op.f("ix_notices_time"), "notices", ["time"])
    op.create_table(
        "offsets",
        sa.Column("consumer", sa.Text(), autoincrement=False),
        sa.Column("partition", sa.Integer(), autoincrement=False),
        sa.Column("position", sa.BigInteger(), nullable=False),
        sa.Column("sequence", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("consumer", "partition"),
    )
    op.create_table(
        "outbox",
        sa.Column("position", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("topic", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("payload", sa.Text(), nullable=False),
        sa.Column("time", sa.Double(), nullable=False),
        sa.Column("only_for", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("position"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_outbox_topic", "outbox", ["topic", "position"])
    op.create_table(
        "placements",
        sa.Column("article_id", sa.Text(), autoincrement=False),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.Column("change", sa.BigInteger(), nullable=False),
        sa.Column("story_id", sa.Text(), nullable=False),
        sa.Column("angle", sa.Integer(), nullable=False),
        sa.Column("report", sa.Text(), nullable=False),
        sa.Column("published_at", sa.Double(), nullable=False),
        sa.Column("placed_at", sa.Double(), nullable=False),
        sa.Column("in_bulk", sa.Boolean(), nullable=False),
        sa.Column("withdrawn", sa.Boolean(), nullable=False),
        sa.Column("terms", sa.LargeBinary(), nullable=True),
        sa.Column("is_foreign", sa.Boolean(), nullable=True),
        sa.PrimaryKeyConstraint("article_id"),
    )
    op.create_index(op.f("ix_placements_change"), "placements", ["change"])
    op.create_index(op.f("ix_placements_published_at"), "placements", ["published_at"])
    op.create_index(
        "ix_placements_story", "placements", ["story_id", "withdrawn", "published_at", "article_id"]
    )
    op.create_table(
        "reader_log",
        sa.Column("reader_id", sa.Text(), autoincrement=False),
        sa.Column("request_id", sa.Text(), autoincrement=False),
        sa.Column("time", sa.Double(), nullable=False),
        sa.Column("article_ids", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("reader_id", "request_id"),
    )
    op.create_index(op.f("ix_reader_log_time"), "reader_log", ["time"])
    op.create_table(
        "readers",
        sa.Column("reader_id", sa.Text(), autoincrement=False),
        sa.Column("visits", sa.Text(), nullable=False),
        sa.Column("lists", sa.Text(), nullable=False),
        sa.Column("first_arrival", sa.Double(), nullable=False),
        sa.Column("day", sa.Integer(), nullable=False),
        sa.Column("logged", sa.Integer(), nullable=False),
        sa.Column("described_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("reader_id"),
    )
    op.create_index(op.f("ix_readers_first_arrival"), "readers", ["first_arrival"])
    op.create_table(
        "retractions",
        sa.Column("story_id", sa.Text(), autoincrement=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("time", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("story_id"),
    )
    op.create_table(
        "sequences",
        sa.Column("name", sa.Text(), autoincrement=False),
        sa.Column("value", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "shipments",
        sa.Column("sequence", sa.BigInteger(), autoincrement=False),
        sa.Column("topic", sa.Text(), nullable=False),
        sa.Column("partition", sa.Integer(), nullable=False),
        sa.Column("messages", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("sequence"),
    )
    op.create_table(
        "staged_vectors",
        sa.Column("digest", sa.Text(), autoincrement=False),
        sa.Column("vector", sa.LargeBinary(), nullable=False),
        sa.Column("time", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("digest"),
    )
    op.create_table(
        "story_aliases",
        sa.Column("id", sa.Text(), autoincrement=False),
        sa.Column("story_id", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index(op.f("ix_story_aliases_story_id"), "story_aliases", ["story_id"])
    op.create_table(
        "story_corrections",
        sa.Column("article_id", sa.Text(), autoincrement=False),
        sa.Column("other_id", sa.Text(), autoincrement=False),
        sa.Column("same_story", sa.Boolean(), nullable=False),
        sa.Column("time", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("article_id", "other_id"),
    )
    op.create_table(
        "subscriptions",
        sa.Column("id", sa.Text(), autoincrement=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.Column("due_at", sa.Double(), nullable=False),
        sa.Column("validators", sa.JSON(), nullable=False),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.Column("polled_at", sa.Double(), nullable=True),
        sa.Column("succeeded_at", sa.Double(), nullable=True),
        sa.Column("error", sa.Text(), nullable=True),
        sa.Column("receipt", sa.JSON(), nullable=True),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "themes",
        sa.Column("article_id", sa.Text(), autoincrement=False),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.Column("method", sa.Text(), nullable=False),
        sa.Column("themes", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("article_id"),
    )
    op.create_table(
        "training_runs",
        sa.Column("name", sa.Text(), autoincrement=False),
        sa.Column("time", sa.Double(), nullable=False),
        sa.Column("examples", sa.BigInteger(), nullable=False),
        sa.Column("outcome", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "vectors",
        sa.Column("article_id", sa.Text(), autoincrement=False),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.Column("semantic", sa.LargeBinary(), nullable=False),
        sa.Column("theme", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("article_id"),
    )
    op.create_table(
        "webhooks",
        sa.Column("id", sa.Text(), autoincrement=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("secret", sa.Text(), nullable=False),
        sa.Column("position", sa.BigInteger(), nullable=False),
        sa.Column("due_at", sa.Double(), nullable=False),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.Column("error", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "word_counts",
        sa.Column("id", sa.Integer(), autoincrement=False),
        sa.Column("articles", sa.Integer(), nullable=False),
        sa.Column("counts", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
