"""Takes LLM jobs from the queue, one at a time."""

import json
import logging
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from newsweave.config.errors import SetupError, Unavailable
from newsweave.models.llm import BudgetSpent, Llm, Message, Reply
from newsweave.runtime import jobs
from newsweave.runtime.commit import Fenced
from newsweave.runtime.dead_letters import JOBS, set_aside
from newsweave.runtime.loops import start_loop
from newsweave.runtime.metrics import LLM_FAILURES, LLM_TOKENS
from newsweave.runtime.shares import Shares
from newsweave.storage.database import Database

log = logging.getLogger(__name__)
IDLE_SECONDS = 0.25
LONGEST_PAUSE_SECONDS = 120


@dataclass
class _MeteredLlm:
    """For one job, whose first call was within the budget when it was leased."""

    llm: Llm
    database: Database
    kind: jobs.Kind
    calls_per_hour: int
    is_spent: bool = False

    def chat(self, messages: Sequence[Message], max_tokens: int) -> Reply:
        if self.is_spent:
            raise BudgetSpent
        reply = self.llm.chat(messages, max_tokens)
        LLM_TOKENS.labels(self.kind.label, "prompt").inc(reply.prompt_tokens)
        LLM_TOKENS.labels(self.kind.label, "reply").inc(reply.reply_tokens)
        with self.database.transaction(synced=False) as tx:
            jobs.charge(tx, self.kind)
            self.is_spent = not jobs.within_budget(tx, [self.kind], self.calls_per_hour)
        return reply


class Worker:
    def __init__(
        self,
        database: Database,
        kinds: Sequence[jobs.JobKind],
        load_llm: Callable[[], Llm],
        calls_per_hour: int,
    ) -> None:
        self.state = "loading"
        self._database = database
        self._kinds = {kind.kind: kind for kind in kinds}
        self._load_llm = load_llm
        self._calls_per_hour = calls_per_hour
        self._llm: Llm | None = None
        self._lease: jobs.Lease | None = None
        self._resting: dict[jobs.Kind, float] = {}
        self._shares = Shares()

    def start(self, stopping: threading.Event) -> threading.Thread:
        return start_loop(
            "The LLM worker",
            lambda: self.step() or stopping.wait(IDLE_SECONDS),
            stopping,
            LONGEST_PAUSE_SECONDS,
        )

    def step(self) -> bool:
        """Runs one job, if any is due. Raises `Unavailable` or `SetupError` while a model is down."""
        try:
            llm = self._llm or self._load()
            with self._database.transaction(synced=False) as tx:
                kinds = [kind for kind in self._kinds if self._resting.get(kind, 0) <= tx.now]
                lease = self._lease = jobs.lease_next(tx, self._shares.in_turn(kinds), self._calls_per_hour)
            if lease:
                self._run(lease, llm)
                self.state = "ready"
        except Exception as error:
            LLM_FAILURES.inc()
            self.state = f"unavailable: {error}"
            raise
        return lease is not None

    def release(self) -> None:
        """Lets another replica take the job in hand, without waiting for its lease to end."""
        if lease := self._lease:
            with self._database.transaction() as tx:
                jobs.give_back(tx, lease, delay=0)

    def _load(self) -> Llm:
        for kind in self._kinds.values():
            kind.prepare()
        self._llm = self._load_llm()
        self.state = "ready"
        log.info("The LLM is ready.")
        return self._llm

    def _run(self, lease: jobs.Lease, llm: Llm) -> None:
        job, started_at = lease.job, self._database.clock()
        try:
            with self._database.transaction() as tx:
                self._kinds[job.kind].run(
                    tx, job, _MeteredLlm(llm, self._database, job.kind, self._calls_per_hour)
                )
                if not jobs.finish(tx, lease):
                    raise Fenced(job.subject)
        except Fenced:
            pass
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
        finally:
            self._shares.spend(job.kind, max(self._database.clock() - started_at, 0))
