"""How well the LLM keeps up, for the whole system."""

from collections.abc import Callable, Sequence
from uuid import uuid4

from sqlalchemy import func, select

from newsweave.config.durations import HOUR
from newsweave.runtime.service import Task
from newsweave.storage.database import Database
from newsweave.storage.tables.narratives import shown_cards
from newsweave.storage.tables.runtime import llm_workers
from newsweave.storage.transaction import Transaction

REPORT_SECONDS = 5
# A replica that has been silent for so long is gone.
STALE_SECONDS = 4 * REPORT_SECONDS


def count_shown(tx: Transaction, are_written: Sequence[bool]) -> None:
    if are_written:
        row = {"minute": int(tx.now // 60), "shown": len(are_written), "written": sum(are_written)}
        tx.upsert(shown_cards, [row], add=["shown", "written"])


def written_share(tx: Transaction) -> float | None:
    """Of the cards shown in the last hour, if there were any."""
    sums = select(func.sum(shown_cards.c.written), func.sum(shown_cards.c.shown))
    [(written, shown)] = tx.rows(sums.where(shown_cards.c.minute > (tx.now - HOUR) // 60))
    return written / shown if shown else None


def reporting(database: Database, state: Callable[[], str]) -> Task:
    """Stores the state of one replica's worker."""
    worker_id = uuid4().hex

    def report() -> None:
        with database.transaction(synced=False) as tx:
            tx.upsert(llm_workers, [{"id": worker_id, "state": state(), "time": tx.now}])

    return Task("Reporting on the LLM", report, REPORT_SECONDS)


def cluster_state(database: Database) -> str:
    """The worst state of any replica's worker."""
    with database.transaction() as tx:
        states = tx.column(select(llm_workers.c.state).where(llm_workers.c.time > tx.now - STALE_SECONDS))
    faults = sorted(state for state in states if state.startswith("unavailable"))
    return faults[0] if faults else "ready" if set(states) == {"ready"} else "loading"


def expire(tx: Transaction) -> None:
    tx.execute(llm_workers.delete().where(llm_workers.c.time < tx.now - HOUR))
    tx.execute(shown_cards.delete().where(shown_cards.c.minute < (tx.now - 2 * HOUR) // 60))
