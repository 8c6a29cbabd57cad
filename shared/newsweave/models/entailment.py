from collections.abc import Sequence
from math import exp
from typing import Protocol

from newsweave.config.errors import SetupError
from newsweave.models.download import model_folder
from newsweave.models.hardware import has_gpu
from newsweave.models.int8.checkpoint import Checkpoint
from newsweave.models.int8.deberta import DebertaClassifier

MAX_TOKENS = 512


class Classifier(Protocol):
    def length(self, text: str) -> int:
        """In tokens."""

    def logits(self, pairs: Sequence[tuple[str, str]]) -> list[list[float]]:
        """A pair that is too long loses the end of its first text."""


class EntailmentModel:
    def __init__(self, name: str) -> None:
        model = Checkpoint(model_folder(name, "checker_model"))
        labels = {label.lower(): int(index) for index, label in model.config.get("id2label", {}).items()}
        if "entailment" not in labels:
            raise SetupError(
                f"{name} has no 'entailment' label. Set NEWSWEAVE_CHECKER_MODEL to an NLI model."
            )
        self._entailment = labels["entailment"]
        self._classifier = _fastest(model)

    def score(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """The probability that each (evidence, claim) pair's evidence entails its claim."""
        # Cutting a claim would leave its end unchecked.
        readable = {pair for pair in pairs if self._classifier.length(pair[1]) <= MAX_TOKENS // 2}
        by_length = sorted(readable, key=lambda pair: (len(pair[0]) + len(pair[1]), pair))
        scores = {
            pair: 1 / sum(exp(each - logits[self._entailment]) for each in logits)
            for pair, logits in zip(by_length, self._classifier.logits(by_length), strict=True)
        }
        return [scores.get(pair, 0.0) for pair in pairs]


def _fastest(model: Checkpoint) -> Classifier:
    if not has_gpu() and DebertaClassifier.fits(model):
        return DebertaClassifier(model, MAX_TOKENS)
    from newsweave.models.torch_classifier import TorchClassifier

    return TorchClassifier(str(model.folder), MAX_TOKENS)
