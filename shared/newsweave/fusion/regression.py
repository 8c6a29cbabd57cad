"""A logistic regression on named features, whose coefficients `newsweave eval stories --refit` writes."""

import json
from collections.abc import Mapping
from math import tanh
from pathlib import Path

Features = Mapping[str, float]


class Regression:
    def __init__(self, file: Path) -> None:
        self.file = file
        self.weights: dict[str, float] = json.loads(file.read_text())

    def log_odds(self, features: Features) -> float:
        return sum(weight * features[name] for name, weight in self.weights.items())

    def chance(self, features: Features) -> float:
        return (1 + tanh(self.log_odds(features) / 2)) / 2
