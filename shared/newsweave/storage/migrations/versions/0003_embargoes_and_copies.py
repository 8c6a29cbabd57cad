"""Embargoed articles wait in ingest, and syndicated copies know their originals."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("articles", sa.Column("release_at", sa.Double(), nullable=True))
    op.create_index("ix_articles_release_at", "articles", ["release_at"])
    # Ingest looks at each as it starts, and holds back those whose time has not come.
    op.execute(
        """UPDATE articles SET release_at = 0 WHERE status = 'usable' AND document LIKE '%"embargo_until"%'"""
    )
    op.create_table(
        "copies",
        sa.Column("article_id", sa.Text(), autoincrement=False),
        sa.Column("original_id", sa.Text(), nullable=False),
        sa.Column("original_revision", sa.BigInteger(), nullable=False),
        sa.Column("is_copy", sa.Boolean(), nullable=False),
        sa.Column("falls_with_original", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("article_id"),
    )
    op.create_index("ix_copies_original_id", "copies", ["original_id"])
    op.create_table(
        "originals",
        sa.Column("report", sa.Text(), autoincrement=False),
        sa.Column("text", sa.Text(), autoincrement=False),
        sa.Column("title", sa.Text(), autoincrement=False),
        sa.Column("article_id", sa.Text(), nullable=False),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("published_at", sa.Double(), nullable=False),
        sa.Column("time", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("report", "text", "title"),
    )
    op.create_index("ix_originals_text", "originals", ["text"])
