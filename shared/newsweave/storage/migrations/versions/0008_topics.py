"""Articles get topics from a taxonomy. The themes service classifies those that are stored."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("themes", sa.Column("topics", sa.Text(), nullable=True))
    op.add_column("themes", sa.Column("semantic", sa.LargeBinary(), nullable=True))
    op.execute("DELETE FROM jobs WHERE kind = 'themes'")
