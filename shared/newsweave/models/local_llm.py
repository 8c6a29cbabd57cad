import time
from collections.abc import Sequence
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, DynamicCache

from newsweave.config.settings import Settings
from newsweave.models.device import DEVICE, HALF_THREADS, use_threads
from newsweave.models.download import model_folder
from newsweave.models.llm import Message, Reply
from newsweave.models.precision import fastest_dtype

GUESSED_TOKENS = 12
MATCHED_TOKENS = 3


class LocalLlm:
    """Greedy decoding, for one thread at a time.

    Prompts begin alike, so their shared start is computed once. Replies mostly repeat their prompt, so
    the tokens that followed there are guessed, and one pass checks many of them.
    """

    def __init__(self, settings: Settings) -> None:
        folder = model_folder(settings.llm_model, "llm_model")
        self._name = settings.llm_model
        self._timeout = settings.llm_timeout_seconds
        self._tokenizer: Any = AutoTokenizer.from_pretrained(folder)
        self._model: Any = AutoModelForCausalLM.from_pretrained(folder, dtype=fastest_dtype())
        self._model.to(DEVICE)
        ends = self._model.generation_config.eos_token_id
        self._ends = set(ends if isinstance(ends, list) else [ends])
        self._cache = DynamicCache()
        self._cached: list[int] = []

    def chat(self, messages: Sequence[Message], max_tokens: int) -> Reply:
        use_threads(HALF_THREADS)
        prompt = self._tokenizer.apply_chat_template(
            list(messages), add_generation_prompt=True, return_dict=True
        )["input_ids"]
        deadline = time.monotonic() + self._timeout
        reply: list[int] = []
        while len(reply) < max_tokens and self._ends.isdisjoint(reply) and time.monotonic() < deadline:
            reply += self._next_tokens(prompt + reply)
        end = next((at for at, token in enumerate(reply[:max_tokens]) if token in self._ends), None)
        reply = reply[: max_tokens if end is None else end]
        text = self._tokenizer.decode(reply, skip_special_tokens=True)
        return Reply(text, self._name, end is None, prompt_tokens=len(prompt), reply_tokens=len(reply))

    @torch.inference_mode()
    def _next_tokens(self, tokens: list[int]) -> list[int]:
        """The guesses that the model agrees with, and its own next token."""
        guess = _continuation(tokens)
        kept = _agreeing(self._cached, tokens[:-1])
        if not kept:
            self._cache = DynamicCache()
        elif kept < len(self._cached):
            self._cache.crop(kept - len(self._cached))
        self._cached = []  # Should the pass fail, the cache is of no use.
        fresh = torch.tensor([tokens[kept:] + guess], device=DEVICE)
        output = self._model(fresh, cache=self._cache, use_cache=True, logits_to_keep=len(guess) + 1)
        self._cached = tokens + guess
        chosen: list[int] = output.logits[0].argmax(-1).tolist()
        return chosen[: _agreeing(guess, chosen) + 1]


def _agreeing(first: list[int], second: list[int]) -> int:
    """The length of their common start."""
    pairs = zip(first, second, strict=False)
    return next((at for at, (one, other) in enumerate(pairs) if one != other), min(len(first), len(second)))


def _continuation(tokens: list[int]) -> list[int]:
    """What followed the last few tokens where they stood before."""
    for length in range(MATCHED_TOKENS, 0, -1):
        ending = tokens[-length:]
        for end in range(len(tokens) - 1, length - 1, -1):
            if tokens[end - length : end] == ending:
                return tokens[end : end + GUESSED_TOKENS]
    return []
