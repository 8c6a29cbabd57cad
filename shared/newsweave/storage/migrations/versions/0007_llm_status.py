"""What the status says about the LLM: its workers' states, the cards shown, and since when each job waits."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("jobs", sa.Column("queued_at", sa.Double(), nullable=True))
    op.execute("UPDATE jobs SET queued_at = asked_at")
    op.create_table(
        "llm_workers",
        sa.Column("id", sa.Text(), autoincrement=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("time", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "shown_cards",
        sa.Column("minute", sa.BigInteger(), autoincrement=False),
        sa.Column("shown", sa.BigInteger(), nullable=False),
        sa.Column("written", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("minute"),
    )
