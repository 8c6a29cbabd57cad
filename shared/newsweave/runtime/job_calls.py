"""What one job is given: a transaction, and an LLM whose calls are counted against the budget."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from newsweave.config.errors import SetupError, Unavailable
from newsweave.models.llm import BudgetSpent, Llm, LlmDown, Message, PromptRefused, Reply
from newsweave.runtime import jobs
from newsweave.runtime.metrics import LLM_CALLS, LLM_TOKENS
from newsweave.storage.database import Database


class JobTransaction(ExitStack):
    """A proxy for a `Transaction` that holds no connection while the job waits for the LLM.

    A job writes only after its last call, and reads see the latest commit anyway, so it cannot tell.
    """

    def __init__(self, database: Database) -> None:
        super().__init__()
        self._database = database
        self._begin()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transaction, name)

    @contextmanager
    def suspended(self) -> Iterator[None]:
        self.close()
        try:
            yield
        finally:
            self._begin()

    def _begin(self) -> None:
        self._transaction = self.enter_context(self._database.transaction())


@dataclass
class MeteredLlm:
    """Each call is paid for before it is made, so calls in flight cannot pass the budget together."""

    llm: Llm
    database: Database
    lease: jobs.Lease
    calls_per_hour: int
    waiting: Callable[[], AbstractContextManager[object]]
    report: Callable[[Exception | None], None]
    has_credit: bool = True  # The lease paid for one call.

    def chat(self, messages: Sequence[Message], max_tokens: int) -> Reply:
        return self.call(self.llm, messages, max_tokens)

    def call(self, llm: Llm, messages: Sequence[Message], max_tokens: int) -> Reply:
        # A server that lacks an adapter is not down.
        kind, report = self.lease.job.kind, self.report if llm is self.llm else lambda _: None
        with self.waiting():
            self._pay()
            try:
                reply = _ask(llm, messages, max_tokens)
            except Exception as error:
                self.has_credit = isinstance(error, LlmDown) and not error.was_asked
                report(error)
                raise
            report(None)
        LLM_CALLS.labels(kind.label).inc()
        LLM_TOKENS.labels(kind.label, "prompt").inc(reply.prompt_tokens)
        LLM_TOKENS.labels(kind.label, "reply").inc(reply.reply_tokens)
        return reply

    def _pay(self) -> None:
        if not self.has_credit:
            with self.database.transaction(synced=False) as tx:
                if not jobs.reserve(tx, self.lease.job.kind, self.calls_per_hour):
                    raise BudgetSpent
        self.has_credit = False


CURRENT_JOB: ContextVar[MeteredLlm] = ContextVar("current_job")


@dataclass(frozen=True)
class OwnLlm:
    """A job's own model, such as an adapter. Its calls count and overlap as the worker's LLM's do."""

    llm: Llm

    def chat(self, messages: Sequence[Message], max_tokens: int) -> Reply:
        return CURRENT_JOB.get().call(self.llm, messages, max_tokens)


def _ask(llm: Llm, messages: Sequence[Message], max_tokens: int) -> Reply:
    try:
        return llm.chat(messages, max_tokens)
    except (Unavailable, SetupError, PromptRefused):
        raise
    except Exception as error:  # A library's message may quote the prompt.
        raise PromptRefused(f"The LLM failed with {type(error).__name__}") from None
