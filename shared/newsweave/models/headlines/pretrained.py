"""A pretrained encoder-decoder, as it comes or fine-tuned."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer, T5ForConditionalGeneration

from newsweave.models.adapters import with_adapter
from newsweave.models.device import DEVICE
from newsweave.models.download import model_folder
from newsweave.models.headlines.proposer import BEAMS, Assignment
from newsweave.models.precision import fastest_dtype
from newsweave.registry.weights import Tensors

INSTRUCTION = "Write a headline for this article: "
MAX_TEXT_TOKENS = 128
MAX_TITLE_TOKENS = 32
# Left to itself, beam search prefers a stub to a headline.
MIN_TITLE_TOKENS = 13
LENGTH_PENALTY = 1.5
SPARE_TOKENS = 4


def load_tokenizer(name: str) -> Any:
    return AutoTokenizer.from_pretrained(model_folder(name, "headline_model"), split_special_tokens=True)


class _UntiedT5(T5ForConditionalGeneration):  # type: ignore[no-untyped-call]
    """Flan-T5 has an output layer of its own, which transformers expects to be the embeddings."""

    _tied_weights_keys = {  # noqa: RUF012 - as the library declares it
        f"{stack}.embed_tokens.weight": "shared.weight" for stack in ("encoder", "decoder")
    }


def _load_model(folder: str) -> Any:
    config = json.loads(Path(folder, "config.json").read_text())
    if config.get("model_type") != "t5" or config.get("tie_word_embeddings", True):
        return AutoModelForSeq2SeqLM.from_pretrained(folder, dtype=fastest_dtype())
    model = _UntiedT5.from_pretrained(folder, dtype=fastest_dtype())
    model.config.tie_word_embeddings = False  # PEFT goes by this, and T5's config sets it regardless.
    return model


class PretrainedWriter:
    def __init__(self, name: str, adapter: Tensors | None = None) -> None:
        folder = model_folder(name, "headline_model")
        self.name = name
        self.tokenizer = load_tokenizer(name)
        model = _load_model(folder)
        self.model: Any = (with_adapter(model, adapter) if adapter else model).to(DEVICE)

    def inputs(self, texts: Sequence[str]) -> Any:
        return self.tokenizer(
            [INSTRUCTION + text for text in texts],
            truncation=True,
            max_length=MAX_TEXT_TOKENS,
            padding=True,
            return_tensors="pt",
        ).to(DEVICE)

    def propose(self, assignments: Sequence[Assignment]) -> list[list[str]]:
        by_shortest: dict[int, list[str]] = {}
        for each in assignments:
            # Told to say more than a short text does, the model would invent.
            room = len(self.tokenizer.tokenize(each.text, verbose=False)) - SPARE_TOKENS
            by_shortest.setdefault(max(0, min(MIN_TITLE_TOKENS, room)), []).append(each.text)
        found: dict[str, list[str]] = {}
        for shortest, texts in by_shortest.items():
            found.update(zip(texts, self._search(texts, shortest), strict=True))
        return [found[each.text] for each in assignments]

    @torch.no_grad()
    def _search(self, texts: Sequence[str], shortest: int) -> list[list[str]]:
        rows = self.model.generate(
            **self.inputs(texts),
            num_beams=BEAMS,
            num_return_sequences=BEAMS,
            min_new_tokens=shortest,
            max_new_tokens=MAX_TITLE_TOKENS,
            length_penalty=LENGTH_PENALTY,
            early_stopping=True,
        )
        return [
            [self.tokenizer.decode(row, skip_special_tokens=True) for row in beams if self._is_whole(row)]
            for beams in rows.view(len(texts), BEAMS, -1).tolist()
        ]

    def _is_whole(self, row: list[int]) -> bool:
        """A beam cut off at the limit has no end, and a letter unknown to the model would be left out."""
        return self.tokenizer.eos_token_id in row[1:] and self.tokenizer.unk_token_id not in row
