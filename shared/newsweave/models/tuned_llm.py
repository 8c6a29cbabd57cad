"""A chat model with or without an adapter. It answers in batches, which training and evaluation need."""

from collections.abc import Sequence
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from newsweave.models.adapters import with_adapter
from newsweave.models.device import DEVICE, HALF_THREADS, use_threads
from newsweave.models.download import model_folder
from newsweave.models.llm import Message, Reply
from newsweave.models.precision import fastest_dtype
from newsweave.registry.weights import Tensors


class TunedLlm:
    def __init__(self, base: str, adapter: Tensors | None = None, name: str | None = None) -> None:
        folder = model_folder(base, "llm_model")
        self.name = name or base
        self.tokenizer: Any = AutoTokenizer.from_pretrained(folder, padding_side="left")
        self.tokenizer.pad_token = self.tokenizer.pad_token or self.tokenizer.eos_token
        model: Any = AutoModelForCausalLM.from_pretrained(folder, dtype=fastest_dtype())
        self.model: Any = (with_adapter(model, adapter) if adapter else model).to(DEVICE)

    def prompt_tokens(self, messages: Sequence[Message]) -> list[int]:
        chat = self.tokenizer.apply_chat_template(
            list(messages), add_generation_prompt=True, return_dict=True
        )
        return list(chat["input_ids"])

    def reply_tokens(self, text: str) -> list[int]:
        return [*self.tokenizer.encode(text, add_special_tokens=False), self.tokenizer.eos_token_id]

    def chat(self, messages: Sequence[Message], max_tokens: int) -> Reply:
        use_threads(HALF_THREADS)
        return self.chat_all([messages], max_tokens)[0]

    @torch.no_grad()
    def chat_all(self, prompts: Sequence[Sequence[Message]], max_tokens: int) -> list[Reply]:
        """Greedy. Quickest if the prompts are of like length."""
        asked = list(map(self.prompt_tokens, prompts))
        batch = self.tokenizer.pad({"input_ids": asked}, return_tensors="pt").to(self.model.device)
        end = self.tokenizer.eos_token_id
        written = self.model.generate(
            **batch, max_new_tokens=max_tokens, do_sample=False, eos_token_id=end, pad_token_id=end
        )
        replies = []
        for prompt, row in zip(asked, written[:, batch.input_ids.shape[1] :].tolist(), strict=True):
            tokens = row[: row.index(end)] if end in row else row
            text = self.tokenizer.decode(tokens, skip_special_tokens=True)
            replies.append(Reply(text, self.name, end not in row, len(prompt), len(tokens)))
        return replies
