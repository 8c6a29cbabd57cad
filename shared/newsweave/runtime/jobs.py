"""The queue of LLM work. Handlers never call the LLM: they queue a job with their other writes."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import IntEnum
from typing import Any
from uuid import uuid4

from sqlalchemy import ColumnElement, select

from newsweave.config.durations import DAY
from newsweave.models.llm import Llm
from newsweave.storage.tables.runtime import jobs, llm_usage
from newsweave.storage.transaction import Transaction

LEASE_SECONDS = 300
LIFE_SECONDS = DAY


class Kind(IntEnum):
    """In order of priority."""

    NARRATIVE = 0
    HEADLINE = 1
    THEMES = 2
    PROFILE = 3

    @property
    def label(self) -> str:
        return self.name.lower()


@dataclass(frozen=True)
class Job:
    """Work on one revision of a subject. Its result counts only if that revision still holds."""

    kind: Kind
    subject: str
    revision: int = 0
    demand: float = 0


@dataclass(frozen=True)
class JobKind:
    """`run` follows the contract of a handler. `prepare` loads what it needs besides the LLM."""

    kind: Kind
    run: Callable[[Transaction, Job, Llm], None]
    prepare: Callable[[], object] = lambda: None


@dataclass(frozen=True)
class Lease:
    job: Job
    token: str
    attempts: int


def enqueue(tx: Transaction, wanted: Iterable[Job], delay: float = 0) -> None:
    """Asking again for a waiting job adds to its demand."""
    rows = [
        {
            "kind": job.kind.label,
            "subject": job.subject,
            "revision": job.revision,
            "priority": int(job.kind),
            "demand": job.demand,
            "not_before": tx.now + delay,
            "expires_at": tx.now + LIFE_SECONDS,
            "attempts": 0,
        }
        for job in wanted
    ]
    tx.upsert(jobs, rows, add=["demand"], keep=["not_before", "attempts"])


def within_budget(tx: Transaction, kinds: Iterable[Kind], calls_per_hour: int) -> list[Kind]:
    """The kinds that may make another call. The budget's second half is kept for narratives."""
    spent = tx.value(select(llm_usage.c.calls).where(llm_usage.c.hour == _hour(tx))) or 0
    return [kind for kind in kinds if spent < calls_per_hour / (1 if kind is Kind.NARRATIVE else 2)]


def lease_next(tx: Transaction, kinds: Iterable[Kind], calls_per_hour: int) -> Lease | None:
    """The most urgent job within the budget."""
    affordable = list(map(int, within_budget(tx, kinds, calls_per_hour)))
    due = jobs.c.not_before <= tx.now
    order = (jobs.c.priority, jobs.c.demand.desc(), jobs.c.expires_at.desc())
    for row in tx.rows(select(jobs).where(jobs.c.priority.in_(affordable), due).order_by(*order).limit(1)):
        lease = Lease(Job(Kind(row.priority), row.subject, row.revision), uuid4().hex, row.attempts + 1)
        take = jobs.update().values(
            lease=lease.token, attempts=lease.attempts, not_before=tx.now + LEASE_SECONDS
        )
        if tx.execute(take.where(*_is(lease.job), due)):
            return lease
    return None


def finish(tx: Transaction, lease: Lease) -> bool:
    """False if the job has passed to another worker or was cancelled."""
    return bool(tx.execute(jobs.delete().where(*_is(lease.job), jobs.c.lease == lease.token)))


def give_back(tx: Transaction, lease: Lease, delay: float) -> None:
    held = jobs.update().where(*_is(lease.job), jobs.c.lease == lease.token)
    tx.execute(held.values(lease=None, not_before=tx.now + delay))


def release_all(tx: Transaction) -> None:
    """For a process that knows itself to be the only worker."""
    tx.execute(jobs.update().where(jobs.c.lease.is_not(None)).values(lease=None, not_before=tx.now))


def cancel(tx: Transaction, kind: Kind, subject: str) -> None:
    tx.execute(jobs.delete().where(jobs.c.kind == kind.label, jobs.c.subject == subject))


def charge(tx: Transaction) -> None:
    tx.upsert(llm_usage, [{"hour": _hour(tx), "calls": 1}], add=["calls"])


def expire(tx: Transaction) -> None:
    tx.execute(jobs.delete().where(jobs.c.expires_at < tx.now))
    tx.execute(llm_usage.delete().where(llm_usage.c.hour < _hour(tx)))


def _hour(tx: Transaction) -> int:
    return int(tx.now // 3600)


def _is(job: Job) -> tuple[ColumnElement[Any], ...]:
    return jobs.c.kind == job.kind.label, jobs.c.subject == job.subject, jobs.c.revision == job.revision
