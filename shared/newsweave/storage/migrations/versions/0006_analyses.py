"""Each article's text is analysed once. Those that are stored wait for it, the latest first."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "analyses",
        sa.Column("article_id", sa.Text(), autoincrement=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("notify", sa.Boolean(), nullable=False),
        sa.Column("change", sa.BigInteger(), nullable=False),
        sa.Column("priority", sa.Double(), nullable=True),
        sa.Column("genre", sa.Text(), nullable=True),
        sa.Column("document", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("article_id"),
    )
    op.create_index("ix_analyses_change", "analyses", ["change"])
    op.create_index("ix_analyses_priority", "analyses", ["priority"])
    op.execute(
        "INSERT INTO analyses (article_id, digest, notify, change, priority) "
        "SELECT id, '', false, 0, received_at FROM articles WHERE status = 'usable'"
    )
