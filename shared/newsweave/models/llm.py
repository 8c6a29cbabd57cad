import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol, TypedDict

from newsweave.config.errors import Unavailable
from newsweave.config.settings import Settings
from newsweave.models.apart import apart
from newsweave.models.hardware import CORES, HALF_CORES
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


class PromptRefused(ValueError):
    """The LLM cannot answer this prompt, such as one that is too long. The message quotes none of it."""


class LlmDown(Unavailable):
    def __init__(self, problem: str, retry_after: float = 0, was_asked: bool = True) -> None:
        """`was_asked` is false if the request never reached a server, and so cost nothing."""
        super().__init__(problem)
        self.retry_after = retry_after
        self.was_asked = was_asked


class Llm(Protocol):
    def chat(self, messages: Sequence[Message], max_tokens: int) -> Reply:
        """Blocks for seconds. Raises `Unavailable` (try again later), `PromptRefused` or `BudgetSpent`."""


def without_reasoning(text: str) -> str:
    """The answer of a model that reasons aloud first. Its template may have opened the tag for it."""
    answer = re.split(r"</think(?:ing)?>|\[/THINK\]", text)[-1]
    if re.match(r"\s*(<think(ing)?>|\[THINK\])", answer):
        return ""
    return text if answer == text else answer.lstrip()


def load_llm(settings: Settings) -> Llm:
    """May download and convert for minutes. Raises `SetupError`."""
    if settings.llm_url:
        from newsweave.models.remote_llm import RemoteLlm

        return RemoteLlm(settings)
    return _local_llm(settings)


def load_background_llm(settings: Settings) -> Llm:
    """For a process that serves."""
    return load_llm(settings) if settings.llm_url else local_llm_apart(settings)


def local_llm_apart(settings: Settings, adapter: Tensors | None = None) -> Llm:
    return apart(_local_llm, settings, adapter, HALF_CORES)


def _local_llm(settings: Settings, adapter: Tensors | None = None, threads: int = CORES) -> Llm:
    from newsweave.models.local_llm import LocalLlm

    return LocalLlm(settings, adapter, threads)
