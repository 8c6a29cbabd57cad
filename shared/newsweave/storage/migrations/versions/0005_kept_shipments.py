"""Shipments stay until they are read, and an offset names its topic."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    # The defaults also let the former release's processes go on writing until they are replaced.
    op.add_column("offsets", sa.Column("topic_id", sa.Text(), nullable=False, server_default=""))
    op.add_column("shipments", sa.Column("last", sa.BigInteger(), nullable=False, server_default="0"))
    op.add_column("shipments", sa.Column("partitions", sa.Integer(), nullable=True))
    op.add_column("shipments", sa.Column("size", sa.Integer(), nullable=False, server_default="0"))
    op.add_column("shipments", sa.Column("sent", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.create_index("ix_shipments_unread", "shipments", ["topic", "partition", "last"])
    op.create_index("ix_shipments_sent", "shipments", ["sent"])
