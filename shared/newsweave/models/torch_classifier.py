"""Any transformers classifier of pairs, on a GPU or a CPU."""

from collections.abc import Sequence

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from newsweave.models.device import DEVICE, HALF_THREADS, use_threads
from newsweave.models.precision import fastest_dtype

BATCH_SIZE = 32 if DEVICE == "cuda" else 4


class TorchClassifier:
    def __init__(self, folder: str, max_tokens: int) -> None:
        self._max_tokens = max_tokens
        self._tokenizer = AutoTokenizer.from_pretrained(folder, split_special_tokens=True)
        self._model = AutoModelForSequenceClassification.from_pretrained(folder, dtype=fastest_dtype())
        self._model.to(DEVICE)

    def length(self, text: str) -> int:
        return len(self._tokenizer.tokenize(text))

    def logits(self, pairs: Sequence[tuple[str, str]]) -> list[list[float]]:
        """Quickest if the pairs are in order of length."""
        use_threads(HALF_THREADS)
        starts = range(0, len(pairs), BATCH_SIZE)
        return [row for start in starts for row in self._logits(pairs[start : start + BATCH_SIZE])]

    @torch.inference_mode()
    def _logits(self, batch: Sequence[tuple[str, str]]) -> list[list[float]]:
        firsts, seconds = map(list, zip(*batch, strict=True))
        tokens = self._tokenizer(
            firsts,
            seconds,
            truncation="only_first",
            max_length=self._max_tokens,
            padding=True,
            return_tensors="pt",
        )
        logits: list[list[float]] = self._model(**tokens.to(DEVICE)).logits.float().tolist()
        return logits
