import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from cachetools import LRUCache
from transformers import AutoTokenizer

from newsweave.config.settings import Settings
from newsweave.models.download import model_folder
from newsweave.models.guessing import agreeing, continuation
from newsweave.models.hardware import has_gpu
from newsweave.models.int8.checkpoint import Checkpoint
from newsweave.models.int8.llama import LlamaDecoder
from newsweave.models.llm import Message, Reply
from newsweave.registry.notes import note
from newsweave.registry.weights import Tensors
from newsweave.storage.vectors import Vectors

KINDS_OF_PROMPT = 6


class Decoder(Protocol):
    def new_past(self) -> Any: ...

    def logits(self, past: Any, kept: int, fresh: Sequence[int], count: int) -> Vectors:
        """Reads `fresh` after the first `kept` tokens of `past`. Gives a row for each of its last `count`."""


@dataclass
class _Reading:
    tokens: list[int]
    past: Any = None


class LocalLlm:
    """Greedy decoding, for one thread at a time. Prompts of a kind begin alike, and that is read once."""

    def __init__(self, settings: Settings, adapter: Tensors | None = None) -> None:
        """An adapter's notes name it and its base model."""
        self._name = note(adapter, "name") if adapter else settings.llm_model
        folder = model_folder(note(adapter, "base") if adapter else settings.llm_model, "llm_model")
        model = Checkpoint(folder, adapter)
        self._timeout = settings.llm_timeout_seconds
        self._tokenizer: Any = AutoTokenizer.from_pretrained(folder)
        self._decoder = _fastest(model, adapter)
        ends = (model.config | model.json("generation_config.json")).get("eos_token_id")
        self._ends = {self._tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])}
        self._readings = LRUCache[str, _Reading](KINDS_OF_PROMPT)

    def chat(self, messages: Sequence[Message], max_tokens: int) -> Reply:
        prompt = self._tokenizer.apply_chat_template(
            list(messages), add_generation_prompt=True, return_dict=True
        )["input_ids"]
        reading = self._readings.setdefault(messages[0]["content"] if len(messages) > 1 else "", _Reading([]))
        # Only its own work counts, or a busy hour would cut every reply short.
        deadline = time.thread_time() + self._timeout
        reply: list[int] = []
        while len(reply) < max_tokens and self._ends.isdisjoint(reply) and time.thread_time() < deadline:
            reply += self._next_tokens(reading, prompt + reply)
        end = next((at for at, token in enumerate(reply[:max_tokens]) if token in self._ends), None)
        reply = reply[: max_tokens if end is None else end]
        text = self._tokenizer.decode(reply, skip_special_tokens=True)
        return Reply(text, self._name, end is None, prompt_tokens=len(prompt), reply_tokens=len(reply))

    def _next_tokens(self, reading: _Reading, tokens: list[int]) -> list[int]:
        """The guesses that the model agrees with, and its own next token."""
        guess = continuation(tokens)
        kept = agreeing(reading.tokens, tokens[:-1])
        if not kept:
            reading.past = self._decoder.new_past()
        reading.tokens = []  # Should the pass fail, the past is of no use.
        logits = self._decoder.logits(reading.past, kept, tokens[kept:] + guess, len(guess) + 1)
        reading.tokens = tokens + guess
        chosen: list[int] = logits.argmax(-1).tolist()
        return chosen[: agreeing(guess, chosen) + 1]


def _fastest(model: Checkpoint, adapter: Tensors | None) -> Decoder:
    if not has_gpu() and LlamaDecoder.fits(model):
        return LlamaDecoder(model)
    from newsweave.models.torch_decoder import TorchDecoder

    return TorchDecoder(str(model.folder), adapter)
