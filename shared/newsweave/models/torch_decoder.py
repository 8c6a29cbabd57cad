"""Any transformers chat model, on a GPU or a CPU."""

from collections.abc import Sequence
from inspect import signature
from typing import Any

import torch
from transformers import AutoModelForCausalLM, DynamicCache

from newsweave.models.device import DEVICE, HALF_THREADS, use_threads
from newsweave.models.precision import fastest_dtype
from newsweave.registry.weights import Tensors
from newsweave.storage.vectors import Vectors


class TorchDecoder:
    def __init__(self, folder: str, adapter: Tensors | None = None) -> None:
        self._model: Any = AutoModelForCausalLM.from_pretrained(folder, dtype=fastest_dtype())
        # Releases of transformers differ on the name, and silently ignore the other.
        self._past_name = (
            "cache" if "cache" in signature(self._model.forward).parameters else "past_key_values"
        )
        if adapter:
            from newsweave.models.adapters import with_adapter

            self._model = with_adapter(self._model, adapter)
        self._model.to(DEVICE)

    def new_past(self) -> DynamicCache:
        return DynamicCache()

    @torch.inference_mode()
    def logits(self, past: DynamicCache, kept: int, fresh: Sequence[int], count: int) -> Vectors:
        use_threads(HALF_THREADS)
        if surplus := past.get_seq_length() - kept:
            past.crop(-surplus)
        tokens = torch.tensor([fresh], device=DEVICE)
        output = self._model(tokens, use_cache=True, logits_to_keep=count, **{self._past_name: past})
        logits: Vectors = output.logits[0].float().cpu().numpy()
        return logits
