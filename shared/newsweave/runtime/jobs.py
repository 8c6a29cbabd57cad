"""The queue of LLM work. Handlers never call the LLM: they queue a job with their other writes."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any
from uuid import uuid4

from sqlalchemy import ColumnElement, Select, select, tuple_

from newsweave.config.durations import DAY
from newsweave.models.llm import Llm
from newsweave.runtime.metrics import LLM_CALLS
from newsweave.storage.tables.runtime import jobs, llm_usage
from newsweave.storage.transaction import Transaction

LEASE_SECONDS = 300
LIFE_SECONDS = DAY
# Hours of work at the default budget. A dropped job is asked for again at the next showing or click,
# and an article keeps its topics.
MOST_OF_A_KIND = 5_000


class Kind(Enum):
    NARRATIVE = auto()
    HEADLINE = auto()
    THEMES = auto()
    PROFILE = auto()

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
    """`run` follows the contract of a handler, and writes only after its last call to the LLM.

    `prepare` loads what it needs besides the LLM.
    """

    kind: Kind
    run: Callable[[Transaction, Job, Llm], None]
    prepare: Callable[[], object] = lambda: None


@dataclass(frozen=True)
class Lease:
    job: Job
    token: str
    attempts: int
    hour: int
    queued_at: float


def enqueue(tx: Transaction, wanted: Iterable[Job], delay: float = 0) -> None:
    """Asking again for a waiting job adds to its demand."""
    rows = [
        {
            "kind": job.kind.label,
            "subject": job.subject,
            "revision": job.revision,
            "demand": job.demand,
            "not_before": tx.now + delay,
            "asked_at": tx.now,
            "queued_at": tx.now,
            "attempts": 0,
        }
        for job in wanted
    ]
    tx.upsert(jobs, rows, add=["demand"], keep=["not_before", "queued_at", "attempts"])


def within_budget(tx: Transaction, kinds: Iterable[Kind], calls_per_hour: int) -> list[Kind]:
    """The kinds that may make another call. Half of the budget is kept for narratives."""
    usage = select(llm_usage.c.kind, llm_usage.c.calls).where(llm_usage.c.hour == _hour(tx))
    spent = {row.kind: row.calls for row in tx.rows(usage)}
    if (total := sum(spent.values())) >= calls_per_hour:
        return []
    others_may = total - spent.get(Kind.NARRATIVE.label, 0) < calls_per_hour / 2
    return [kind for kind in kinds if others_may or kind is Kind.NARRATIVE]


def lease_next(tx: Transaction, kinds: Iterable[Kind], calls_per_hour: int) -> Lease | None:
    """The most wanted job of the first of `kinds` that has one due, and is within the budget.

    The lease pays for the job's first call, so that the last calls of an hour go to the most wanted.
    """
    due = jobs.c.not_before <= tx.now
    for kind in within_budget(tx, kinds, calls_per_hour):
        for row in tx.rows(_most_wanted(kind, jobs).where(due).limit(1)):
            if not reserve(tx, kind, calls_per_hour):
                continue
            job = Job(kind, row.subject, row.revision, row.demand)
            lease = Lease(job, uuid4().hex, row.attempts + 1, _hour(tx), row.queued_at or row.asked_at)
            take = jobs.update().values(
                lease=lease.token, attempts=lease.attempts, not_before=tx.now + LEASE_SECONDS
            )
            if tx.execute(take.where(*_is(lease.job), due)):
                return lease
            refund(tx, lease)
    return None


def reserve(tx: Transaction, kind: Kind, calls_per_hour: int) -> bool:
    """Pays for one call, unless the budget is spent."""
    tx.lock(llm_usage.name)
    if is_allowed := bool(within_budget(tx, [kind], calls_per_hour)):
        _spend(tx, kind)
    return is_allowed


def refund(tx: Transaction, lease: Lease) -> None:
    """For a job that did not make the call that its lease paid for."""
    paid = llm_usage.c.hour == lease.hour, llm_usage.c.kind == lease.job.kind.label
    tx.execute(llm_usage.update().where(*paid).values(calls=llm_usage.c.calls - 1))


def renew(tx: Transaction, leases: Iterable[Lease]) -> None:
    for lease in leases:
        held = jobs.update().where(*_is(lease.job), jobs.c.lease == lease.token)
        tx.execute(held.values(not_before=tx.now + LEASE_SECONDS))


def finish(tx: Transaction, lease: Lease) -> bool:
    """False if the job has passed to another worker or was cancelled."""
    return bool(tx.execute(jobs.delete().where(*_is(lease.job), jobs.c.lease == lease.token)))


def give_back(tx: Transaction, lease: Lease, delay: float) -> None:
    held = jobs.update().where(*_is(lease.job), jobs.c.lease == lease.token)
    tx.execute(held.values(lease=None, not_before=tx.now + delay))


def most_wanted_wait(tx: Transaction) -> float:
    """Seconds since the narrative at the head of the queue, or in hand, was first asked for. 0 if none is."""
    queued_at = tx.value(_most_wanted(Kind.NARRATIVE, jobs.c.queued_at).limit(1))
    return max(tx.now - (queued_at or tx.now), 0.0)


def release_all(tx: Transaction) -> None:
    """For a process that knows itself to be the only worker."""
    tx.execute(jobs.update().where(jobs.c.lease.is_not(None)).values(lease=None, not_before=tx.now))


def cancel(tx: Transaction, kind: Kind, *subjects: str) -> None:
    if subjects:
        tx.execute(jobs.delete().where(jobs.c.kind == kind.label, jobs.c.subject.in_(subjects)))


def cancel_unless(tx: Transaction, kind: Kind, stands: ColumnElement[bool]) -> None:
    """`stands` speaks of a row of `jobs`."""
    tx.execute(jobs.delete().where(jobs.c.kind == kind.label, ~stands))


def charge(tx: Transaction, kind: Kind) -> None:
    """For a call to a job's own model."""
    LLM_CALLS.labels(kind.label).inc()
    _spend(tx, kind)


def expire(tx: Transaction) -> None:
    """Drops the jobs that nobody has asked for lately, and the least wanted of a kind that has too many."""
    tx.execute(jobs.delete().where(jobs.c.asked_at < tx.now - LIFE_SECONDS))
    for kind in Kind:
        key = jobs.c.subject, jobs.c.revision
        surplus = _most_wanted(kind, *key).offset(MOST_OF_A_KIND).correlate(None)
        waiting = jobs.c.kind == kind.label, jobs.c.lease.is_(None)
        tx.execute(jobs.delete().where(*waiting, tuple_(*key).in_(surplus)))
    tx.execute(llm_usage.delete().where(llm_usage.c.hour < _hour(tx)))


def _spend(tx: Transaction, kind: Kind) -> None:
    tx.upsert(llm_usage, [{"hour": _hour(tx), "kind": kind.label, "calls": 1}], add=["calls"])


def _most_wanted(kind: Kind, *columns: Any) -> Select[Any]:
    return (
        select(*columns)
        .where(jobs.c.kind == kind.label)
        .order_by(jobs.c.demand.desc(), jobs.c.asked_at.desc())
    )


def _hour(tx: Transaction) -> int:
    return int(tx.now // 3600)


def _is(job: Job) -> tuple[ColumnElement[Any], ...]:
    return jobs.c.kind == job.kind.label, jobs.c.subject == job.subject, jobs.c.revision == job.revision
