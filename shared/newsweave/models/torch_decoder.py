"""Greedy decoding of any transformers chat model, on a GPU or a CPU."""

import time
from collections.abc import Collection, Sequence
from typing import Any

import torch
from transformers import AutoModelForCausalLM, GenerationConfig

from newsweave.config.errors import SetupError
from newsweave.models.device import DEVICE, use_threads
from newsweave.models.precision import fastest_dtype
from newsweave.registry.weights import Tensors

GUESSED_TOKENS = 5


class TorchDecoder:
    def __init__(self, folder: str, adapter: Tensors | None, threads: int) -> None:
        self._threads = threads
        self._model: Any = AutoModelForCausalLM.from_pretrained(folder, dtype=fastest_dtype())
        # The model's own settings may ask for sampling or a repetition penalty.
        self._model.generation_config = GenerationConfig()  # type: ignore[no-untyped-call]
        # The state of a recurrent layer cannot be taken back after a wrong guess.
        layers = set(getattr(self._model.config.get_text_config(), "layer_types", None) or ())
        self._guessed_tokens = GUESSED_TOKENS if layers <= {"full_attention", "sliding_attention"} else None
        if adapter:
            from newsweave.models.adapters import with_adapter

            self._model = with_adapter(self._model, adapter)
        try:
            self._model.to(DEVICE)
        except torch.OutOfMemoryError:
            raise SetupError(
                "The GPU has too little memory for the LLM. Choose a smaller llm_model."
            ) from None

    def generate(
        self, prompt: Sequence[int], max_tokens: int, ends: Collection[int], seconds: float
    ) -> list[int]:
        use_threads(self._threads)
        tokens, deadline = torch.tensor([prompt], device=DEVICE), time.thread_time() + seconds
        output = self._model.generate(
            tokens,
            attention_mask=torch.ones_like(tokens),
            max_new_tokens=max_tokens,
            eos_token_id=list(ends),
            pad_token_id=min(ends),
            use_cache=True,
            prompt_lookup_num_tokens=self._guessed_tokens,
            stopping_criteria=[lambda *_, **__: time.thread_time() > deadline],
        )
        reply: list[int] = output[0, len(prompt) :].tolist()
        return reply
