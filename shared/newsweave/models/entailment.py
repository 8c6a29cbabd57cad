from collections.abc import Sequence

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from newsweave.config.errors import SetupError
from newsweave.models.device import DEVICE, HALF_THREADS, use_threads
from newsweave.models.download import model_folder
from newsweave.models.precision import fastest_dtype

MAX_TOKENS = 512
BATCH_SIZE = 4


class EntailmentModel:
    def __init__(self, name: str) -> None:
        folder = model_folder(name, "checker_model")
        self._tokenizer = AutoTokenizer.from_pretrained(folder, split_special_tokens=True)
        self._model = AutoModelForSequenceClassification.from_pretrained(folder, dtype=fastest_dtype())
        self._model.to(DEVICE)
        labels = {label.lower(): index for index, label in self._model.config.id2label.items()}
        if "entailment" not in labels:
            raise SetupError(
                f"{name} has no 'entailment' label. Set NEWSWEAVE_CHECKER_MODEL to an NLI model."
            )
        self._entailment = labels["entailment"]

    def score(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """The probability that each (evidence, claim) pair's evidence entails its claim."""
        use_threads(HALF_THREADS)
        # Cutting a claim would leave its end unchecked.
        readable = {pair for pair in pairs if len(self._tokenizer.tokenize(pair[1])) <= MAX_TOKENS // 2}
        by_length = sorted(readable, key=lambda pair: (len(pair[0]) + len(pair[1]), pair))
        scores: dict[tuple[str, str], float] = {}
        for start in range(0, len(by_length), BATCH_SIZE):
            batch = by_length[start : start + BATCH_SIZE]
            scores.update(zip(batch, self._score(batch), strict=True))
        return [scores.get(pair, 0.0) for pair in pairs]

    @torch.inference_mode()
    def _score(self, batch: Sequence[tuple[str, str]]) -> list[float]:
        evidence, claims = map(list, zip(*batch, strict=True))
        tokens = self._tokenizer(
            evidence,
            claims,
            truncation="only_first",
            max_length=MAX_TOKENS,
            padding=True,
            return_tensors="pt",
        ).to(DEVICE)
        scores: list[float] = self._model(**tokens).logits.float().softmax(-1)[:, self._entailment].tolist()
        return scores
