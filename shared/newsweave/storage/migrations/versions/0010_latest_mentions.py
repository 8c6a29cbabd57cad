"""The latest article with each name. It fills as articles are placed."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.create_table(
        "latest_mentions",
        sa.Column("name", sa.Integer(), autoincrement=False),
        sa.Column("article_id", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
