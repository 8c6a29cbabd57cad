"""The first stage, GNR's dual-level model, in numpy. `trainer.ranker.towers` trains it."""

import numpy as np

from newsweave.registry.weights import Tensors
from newsweave.scoring.features import Evidence
from newsweave.storage.readers import RECENT_CLICKS
from newsweave.storage.vectors import Vectors


class DualLevelScorer:
    def __init__(self, tensors: Tensors) -> None:
        """The tensors have the torch module's names."""
        self._tensors = tensors

    def score(self, evidence: Evidence) -> Vectors:
        """Equation 2's ŷ."""
        reader = self._tensors["anyone"]
        if (clicked := evidence.past.sheet.first(RECENT_CLICKS)).size:
            semantic, theme = self._pool("semantic", clicked.semantic), self._pool("theme", clicked.theme)
        else:
            semantic = theme = np.zeros_like(reader)
        reader = reader + self._fuse("reader", semantic, theme)
        if not evidence.sheet.semantic.size:
            return np.zeros(len(evidence.features), np.float32)
        views = self._linear("semantic", evidence.sheet.semantic), self._linear("theme", evidence.sheet.theme)
        scores: Vectors = self._fuse("article", *views) @ reader
        return scores

    def _linear(self, name: str, vectors: Vectors) -> Vectors:
        mapped: Vectors = vectors @ self._tensors[f"{name}.weight"].T + self._tensors[f"{name}.bias"]
        return mapped

    def _salience(self, name: str, vectors: Vectors) -> Vectors:
        logits: Vectors = np.tanh(self._linear(f"{name}.key", vectors)) @ self._tensors[f"{name}.query"]
        return logits

    def _pool(self, view: str, clicks: Vectors) -> Vectors:
        vectors = self._linear(view, clicks)
        logits = self._salience(f"{view}_clicks", vectors)
        weights = np.exp(logits - logits.max())
        pooled: Vectors = weights @ vectors / weights.sum()
        return pooled

    def _fuse(self, side: str, semantic: Vectors, theme: Vectors) -> Vectors:
        """Equation 1. A softmax of two is a sigmoid of their difference."""
        lead = self._salience(f"{side}.semantic", semantic) - self._salience(f"{side}.theme", theme)
        share = (1 + np.tanh(lead / 2))[..., None] / 2
        fused: Vectors = share * semantic + (1 - share) * theme
        return fused
