"""Whose vectors are stored. Those of two encoders cannot be compared."""

from sqlalchemy import select

from newsweave.config.errors import SetupError
from newsweave.storage.tables.embedding import encoders
from newsweave.storage.transaction import Transaction


def stored_encoder(tx: Transaction) -> str | None:
    name: str | None = tx.value(select(encoders.c.name))
    return name


def check_encoder(tx: Transaction, name: str) -> None:
    if (used := stored_encoder(tx)) not in (None, name):
        raise SetupError(
            f"This data was embedded with {used}, not {name}. "
            "Set NEWSWEAVE_ENCODER_MODEL to it, or switch with `newsweave reembed`."
        )
