from collections.abc import Sequence

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from newsweave.config.errors import SetupError
from newsweave.models.device import DEVICE, HALF_THREADS, use_threads
from newsweave.models.download import model_folder

MAX_TOKENS = 512


class EntailmentModel:
    def __init__(self, name: str) -> None:
        folder = model_folder(name, "checker_model")
        self._tokenizer = AutoTokenizer.from_pretrained(folder, split_special_tokens=True)
        self._model = AutoModelForSequenceClassification.from_pretrained(folder, dtype=torch.float32).to(
            DEVICE
        )
        labels = {label.lower(): index for index, label in self._model.config.id2label.items()}
        if "entailment" not in labels:
            raise SetupError(
                f"{name} has no 'entailment' label. Set NEWSWEAVE_CHECKER_MODEL to an NLI model."
            )
        self._entailment = labels["entailment"]

    def score(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """The probability that each (evidence, claim) pair's evidence entails its claim."""
        use_threads(HALF_THREADS)
        return [self._score(evidence, claim) for evidence, claim in pairs]

    @torch.inference_mode()
    def _score(self, evidence: str, claim: str) -> float:
        # Cutting the claim would leave its end unchecked.
        if len(self._tokenizer.tokenize(claim)) > MAX_TOKENS // 2:
            return 0.0
        tokens = self._tokenizer(
            evidence, claim, truncation="only_first", max_length=MAX_TOKENS, return_tensors="pt"
        ).to(DEVICE)
        return float(self._model(**tokens).logits.softmax(-1)[0, self._entailment])
