"""Takes LLM jobs from the queue, and keeps several in flight if the LLM has room for them."""

import json
import logging
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import cast

from newsweave.config.errors import SetupError, Unavailable
from newsweave.config.settings import Settings
from newsweave.models.llm import BudgetSpent, Llm, LlmDown, PromptRefused, load_background_llm
from newsweave.runtime import jobs
from newsweave.runtime.commit import Fenced
from newsweave.runtime.dead_letters import JOBS, set_aside
from newsweave.runtime.job_calls import CURRENT_JOB, JobTransaction, MeteredLlm
from newsweave.runtime.loops import Backoff, start_loop
from newsweave.runtime.metrics import LLM_FAILURES, LLM_JOB_SECONDS
from newsweave.runtime.shares import Shares
from newsweave.runtime.throttle import Throttle
from newsweave.storage.database import Database
from newsweave.storage.transaction import Transaction

log = logging.getLogger(__name__)
NAME = "The LLM worker"
IDLE_SECONDS = 0.25
LONGEST_PAUSE_SECONDS = 120
RENEW_SECONDS = jobs.LEASE_SECONDS / 5


class Worker:
    """Jobs overlap only while they wait for the LLM, so their own code need not be thread-safe."""

    def __init__(
        self,
        database: Database,
        kinds: Sequence[jobs.JobKind],
        load_llm: Callable[[], Llm],
        calls_per_hour: int,
        concurrency: int = 1,
    ) -> None:
        self._database = database
        self._kinds = {kind.kind: kind for kind in kinds}
        self._load_llm = load_llm
        self._calls_per_hour = calls_per_hour
        self._llm: Llm | None = None
        self._leases: set[jobs.Lease] = set()
        self._renewed_at = database.clock()
        self._resting: dict[jobs.Kind, float] = {}
        self._shares = Shares()
        self._last_seconds = dict.fromkeys(jobs.Kind, 0.0)
        self._throttle = Throttle(concurrency)
        self._backoff = Backoff(NAME, LONGEST_PAUSE_SECONDS)
        self._running = threading.Lock()
        self._job_ended = threading.Event()
        # Only a reply clears the first, since many jobs end without a call.
        self._llm_fault: str | None = None
        self._other_fault: str | None = None

    @property
    def state(self) -> str:
        if fault := self._llm_fault or self._other_fault:
            return f"unavailable: {fault}"
        return "ready" if self._llm else "loading"

    def start(self, stopping: threading.Event) -> threading.Thread:
        return start_loop(NAME, self._dispatch, stopping, LONGEST_PAUSE_SECONDS)

    def step(self) -> bool:
        """Runs one job in this thread, if any is due. Raises `Unavailable` or `SetupError`."""
        if lease := self._lease_next():
            self._run(lease)
        return lease is not None

    def release(self) -> None:
        """Lets another replica take the jobs in hand, without waiting for their leases to end."""
        if leases := self._leases.copy():
            with self._database.transaction() as tx:
                for lease in leases:
                    jobs.give_back(tx, lease, delay=0)

    def _dispatch(self) -> None:
        self._job_ended.clear()
        self._renew_leases()
        if self._throttle.allows(len(self._leases), time.monotonic()) and (lease := self._lease_next()):
            threading.Thread(target=self._run_or_pause, args=(lease,), name=NAME, daemon=True).start()
        else:
            self._job_ended.wait(IDLE_SECONDS)

    def _renew_leases(self) -> None:
        """A local model that yields to requests can take longer than a lease."""
        if (leases := self._leases.copy()) and self._database.clock() > self._renewed_at + RENEW_SECONDS:
            with self._database.transaction(synced=False) as tx:
                jobs.renew(tx, leases)
            self._renewed_at = tx.now

    def _lease_next(self) -> jobs.Lease | None:
        with self._noting_faults():
            self._llm = self._llm or self._load()
            with self._database.transaction(synced=False) as tx:
                kinds = [kind for kind in self._kinds if self._resting.get(kind, 0) <= tx.now]
                lease = jobs.lease_next(tx, self._shares.in_turn(kinds), self._calls_per_hour)
        if lease:
            self._leases.add(lease)
            # In advance, or one kind would take every free place before its first job ended.
            self._shares.spend(lease.job.kind, self._last_seconds[lease.job.kind])
        return lease

    def _load(self) -> Llm:
        for kind in self._kinds.values():
            kind.prepare()
        llm = self._load_llm()
        self._other_fault = None
        log.info("The LLM is ready.")
        return llm

    def _run_or_pause(self, lease: jobs.Lease) -> None:
        try:
            self._run(lease)
        except Exception as error:
            self._pause(error)
        self._job_ended.set()

    def _pause(self, error: Exception) -> None:
        now, asked = time.monotonic(), error.retry_after if isinstance(error, LlmDown) else 0
        # The jobs that were in flight fail together, and count as one failure.
        if not self._throttle.is_paused(now):
            self._throttle.pause(now, self._backoff.after(error))
        self._throttle.pause(now, asked)

    def _run(self, lease: jobs.Lease) -> None:
        started_at = self._database.clock()
        try:
            with self._noting_faults():
                self._settle(lease)
            self._other_fault = None
            if not self._llm_fault:
                self._backoff.reset()
        finally:
            self._last_seconds[lease.job.kind] = max(self._database.clock() - started_at, 0)
            self._leases.discard(lease)

    def _settle(self, lease: jobs.Lease) -> None:
        job = lease.job
        try:
            self._attempt(lease)
        except Fenced:
            pass
        except BudgetSpent:
            with self._database.transaction() as tx:
                jobs.give_back(tx, lease, delay=0)
        except (Unavailable, SetupError) as error:
            # The delay lets other jobs by, should the server fail on this one alone.
            with self._database.transaction() as tx:
                jobs.give_back(tx, lease, delay=min(lease.attempts**2, LONGEST_PAUSE_SECONDS))
            if isinstance(error, SetupError):
                # A model that only this kind needs may be missing, and must not hold up the others.
                self._resting[job.kind] = tx.now + LONGEST_PAUSE_SECONDS
            raise
        except Exception as error:
            with self._database.transaction() as tx:
                if jobs.finish(tx, lease):
                    set_aside(
                        tx, job.kind.label, JOBS, job.subject, json.dumps({"revision": job.revision}), error
                    )

    def _attempt(self, lease: jobs.Lease) -> None:
        assert self._llm
        llm = None
        try:
            with self._running, JobTransaction(self._database) as proxy:
                tx, waiting = cast(Transaction, proxy), partial(self._waiting, proxy)
                llm = MeteredLlm(
                    self._llm, self._database, lease, self._calls_per_hour, waiting, self._note_call
                )
                CURRENT_JOB.set(llm)
                self._kinds[lease.job.kind].run(tx, lease.job, llm)
                if not jobs.finish(tx, lease):
                    raise Fenced(lease.job.subject)
            LLM_JOB_SECONDS.labels(lease.job.kind.label).observe(self._database.clock() - lease.queued_at)
        finally:
            if llm is None or llm.has_credit:
                with self._database.transaction(synced=False) as refunding:
                    jobs.refund(refunding, lease)

    @contextmanager
    def _waiting(self, transaction: JobTransaction) -> Iterator[None]:
        with transaction.suspended():
            self._running.release()
            try:
                yield
            finally:
                self._running.acquire()

    def _note_call(self, error: Exception | None) -> None:
        self._llm_fault = _for_anyone(error) if error else None
        if isinstance(error, Unavailable):
            self._throttle.failed()
            self._pause(error)  # Before its place is free.
        elif error is None:
            self._throttle.succeeded()

    @contextmanager
    def _noting_faults(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            LLM_FAILURES.inc()
            self._other_fault = _for_anyone(error)
            raise


def build_worker(settings: Settings, database: Database, kinds: Sequence[jobs.JobKind]) -> Worker:
    concurrency = settings.llm_concurrency if settings.llm_url else 1
    load = partial(load_background_llm, settings)
    return Worker(database, kinds, load, settings.llm_calls_per_hour, concurrency)


def _for_anyone(error: Exception) -> str:
    """Any token may read the state."""
    if isinstance(error, Unavailable):
        return str(error).partition(": ")[0]
    return str(error) if isinstance(error, SetupError | PromptRefused) else type(error).__name__
