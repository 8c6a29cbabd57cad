"""The chat model that is being taught, with its LoRA adapter."""

from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any

import torch
from safetensors.numpy import save
from transformers import AutoModelForCausalLM, AutoTokenizer

from newsweave.fusion.generator.brief import PROMPT, Brief
from newsweave.models.adapters import adapter_tensors, with_new_adapter
from newsweave.models.device import DEVICE
from newsweave.models.download import model_folder
from newsweave.models.precision import fastest_dtype
from newsweave.models.prompts import prompt_version
from newsweave.registry.notes import with_notes, without_notes
from newsweave.registry.weights import Tensors
from newsweave.trainer.fitting import Stage, fit, in_batches
from newsweave.trainer.generator.losses import Contest, reply_scores, uift_loss

BATCH_SIZE = 4
MODULES = ["q_proj", "v_proj", "o_proj"]
# Only the top layers learn, which spares most of the backward pass. TGI wants weights for all of them.
TRAINED_SHARE = 1 / 3


class Student:
    def __init__(self, base: str, checkpoints: Path) -> None:
        folder = model_folder(base, "llm_model")
        self._base = self._last = base
        self._checkpoints = checkpoints
        self._tokenizer: Any = AutoTokenizer.from_pretrained(folder)
        model: Any = AutoModelForCausalLM.from_pretrained(folder, dtype=fastest_dtype())
        self._model = with_new_adapter(model.to(DEVICE), MODULES, "CAUSAL_LM")
        layers = model.get_decoder().layers
        layers[: int(len(layers) * (1 - TRAINED_SHARE))].requires_grad_(False)

    def contest(self, brief: Brief, replies: Sequence[str], ranks: list[int]) -> Contest:
        tokenizer = self._tokenizer
        prompt = tokenizer.apply_chat_template(brief.messages, add_generation_prompt=True, return_dict=True)
        tokens = [
            [*tokenizer.encode(each, add_special_tokens=False), tokenizer.eos_token_id] for each in replies
        ]
        return Contest(list(prompt["input_ids"]), tokens, ranks)

    def learn(self, stage: str, contests: Sequence[Contest], rate: float) -> Tensors:
        """An adapter's name comes from its weights, so a server cannot hold others under it."""
        batches = in_batches(contests, BATCH_SIZE, 1, lambda contest: len(contest.prompt))
        fit(self._model, batches, self._loss, Stage(stage, rate, self._checkpoints, self._last))
        tensors = adapter_tensors(self._model, self._base)
        self._last = f"newsweave-{stage}-{sha256(save(without_notes(tensors))).hexdigest()[:10]}"
        return with_notes(tensors, name=self._last, prompt=prompt_version(*PROMPT))

    def _loss(self, model: Any, batch: list[Contest]) -> torch.Tensor:
        scores = reply_scores(model, batch, self._model.device)
        return torch.stack(
            [uift_loss(row, each.ranks) for row, each in zip(scores, batch, strict=True)]
        ).mean()
