from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol, TypedDict

from newsweave.config.settings import Settings
from newsweave.models.apart import apart
from newsweave.registry.weights import Tensors


class Message(TypedDict):
    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True)
class Reply:
    text: str
    model: str
    cut_off: bool
    prompt_tokens: int = 0
    reply_tokens: int = 0

    @property
    def lines(self) -> list[str]:
        """The finished lines. Half a sentence can mean the opposite of the whole."""
        lines = self.text.split("\n")
        return [line.strip() for line in (lines[:-1] if self.cut_off else lines) if line.strip()]


class BudgetSpent(Exception):
    """A job may make no further call this hour."""


class Llm(Protocol):
    def chat(self, messages: Sequence[Message], max_tokens: int) -> Reply:
        """Blocks for seconds. Raises `Unavailable` if trying later may help, or `BudgetSpent`."""


def load_llm(settings: Settings) -> Llm:
    """May download for minutes. Raises `SetupError`."""
    if settings.llm_url:
        from newsweave.models.remote_llm import RemoteLlm

        return RemoteLlm(settings)
    return _local_llm(settings)


def load_background_llm(settings: Settings) -> Llm:
    """For a process that serves."""
    return load_llm(settings) if settings.llm_url else local_llm_apart(settings)


def local_llm_apart(settings: Settings, adapter: Tensors | None = None) -> Llm:
    return apart(_local_llm, settings, adapter)


def _local_llm(settings: Settings, adapter: Tensors | None = None) -> Llm:
    from newsweave.models.local_llm import LocalLlm

    return LocalLlm(settings, adapter)
