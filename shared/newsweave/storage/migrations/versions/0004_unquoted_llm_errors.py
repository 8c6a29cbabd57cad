"""Drops an LLM server's own words from dead letters, since they may quote the prompt."""

from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    start = "ValueError: The LLM server answered "
    op.execute(
        f"UPDATE dead_letters SET reason = substr(reason, 1, {len(start) + 3})"
        f" WHERE substr(reason, 1, {len(start)}) = '{start}'"
    )
