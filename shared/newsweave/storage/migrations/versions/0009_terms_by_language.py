"""Terms are now stemmed by language. Relations reads and counts the old articles again when it needs them."""

from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.execute("UPDATE placements SET terms = NULL")
    op.execute("DELETE FROM word_counts")
    op.drop_column("placements", "is_foreign")
