"""The rankers: the built-in one, and a trained one that corrects it. Scores are log-odds within a list."""

from typing import Protocol

import numpy as np

from newsweave.registry.weights import Tensors
from newsweave.scoring.dual_level import DualLevelScorer
from newsweave.scoring.features import FEATURES, Evidence
from newsweave.storage.vectors import Vectors

# Rounded from one linear fit to the training parts of MIND and EB-NeRD together.
BUILT_IN_WEIGHTS = {
    "lift_15m": 0.4,
    "lift_24h": 0.5,
    "clicks_1h": 0.2,
    "age": -0.04,
    "overall_match": 0.7,
    "top_match": 1.3,
    "distinctive_match": 2.6,
    "category_lift": 0.05,
    "section_lift": 0.15,
    "read": -0.55,
    "shown_lately": -1.7,
    "times_shown": -0.55,
}
_BUILT_IN = np.array([BUILT_IN_WEIGHTS.get(name, 0) for name in FEATURES], np.float32)
# Stored with the weights, so that a release with other features refuses them.
SIGNATURE = np.frombuffer(" ".join(FEATURES).encode(), np.uint8)
TOWER = "tower."


class Model(Protocol):
    def score(self, evidence: Evidence) -> Vectors: ...


def built_in_scores(features: Vectors) -> Vectors:
    return features @ _BUILT_IN


def second_stage_inputs(features: Vectors, first_stage: Vectors) -> Vectors:
    """Each signal of one list's articles, and how far it stands from that list's mean."""
    signals = np.column_stack([features, first_stage])
    return np.hstack([signals, signals - signals.mean(axis=0)])


def standardised(inputs: Vectors, tensors: Tensors) -> Vectors:
    """A value beyond those seen in training counts as the nearest that was."""
    scaled: Vectors = (np.clip(inputs, tensors["low"], tensors["high"]) - tensors["mean"]) * tensors["scale"]
    return scaled


class BuiltIn:
    """Needs no training, so it works from the first article."""

    def score(self, evidence: Evidence) -> Vectors:
        return built_in_scores(evidence.features)


class Trained:
    def __init__(self, tensors: Tensors) -> None:
        """Raises `ValueError` if the weights are not for this release's features."""
        if not np.array_equal(tensors.get("signature", ()), SIGNATURE):
            raise ValueError("it was trained on other features than this release computes")
        self._tensors = tensors
        self._first_stage = DualLevelScorer(
            {name.removeprefix(TOWER): value for name, value in tensors.items() if name.startswith(TOWER)}
        )

    def score(self, evidence: Evidence) -> Vectors:
        """The mean of a few small networks, which `trainer.ranker.second_stage` trains."""
        tensors = self._tensors
        inputs = standardised(
            second_stage_inputs(evidence.features, self._first_stage.score(evidence)), tensors
        )
        hidden = _silu(inputs @ tensors["first"] + tensors["first_bias"])
        rivals = hidden.mean(axis=1, keepdims=True) @ tensors["rivals"]
        hidden = _silu(hidden @ tensors["second"] + rivals + tensors["second_bias"])
        correction = (hidden @ tensors["last"] + inputs @ tensors["direct"]).mean(axis=0)[:, 0]
        scores: Vectors = built_in_scores(evidence.features) + correction
        return scores


def _silu(values: Vectors) -> Vectors:
    half = values / 2
    return np.asarray(half + half * np.tanh(half), np.float32)
