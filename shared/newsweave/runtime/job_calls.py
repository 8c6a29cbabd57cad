"""What one job is given: a transaction, and an LLM whose calls are counted against the budget."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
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
        kind = self.lease.job.kind
        with self.waiting():
            self._pay()
            try:
                reply = self._ask(messages, max_tokens)
            except Exception as error:
                self.has_credit = isinstance(error, LlmDown) and not error.was_asked
                self.report(error)
                raise
            self.report(None)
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

    def _ask(self, messages: Sequence[Message], max_tokens: int) -> Reply:
        try:
            return self.llm.chat(messages, max_tokens)
        except (Unavailable, SetupError, PromptRefused):
            raise
        except Exception as error:  # A library's message may quote the prompt.
            raise PromptRefused(f"The LLM failed with {type(error).__name__}") from None
