from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

HEADING = "| Path | Input | Newsweave | Baseline | Ratio | Target | |\n|---|---|---|---|---|---|---|"


@dataclass(frozen=True)
class Comparison:
    """The ratio is ours to the baseline's. It should be `at_least` a rate's or `at_most` a cost's."""

    path: str
    given: str
    ours: float
    baseline: float
    unit: str
    at_least: float | None = None
    at_most: float | None = None

    def row(self) -> str:
        ratio = self.ours / self.baseline
        target, verdict = "", ""
        if self.at_least is not None:
            target, verdict = f"≥ {self.at_least:.3g}", "met" if ratio >= self.at_least else "missed"
        if self.at_most is not None:
            target, verdict = f"≤ {self.at_most:.3g}", "met" if ratio <= self.at_most else "missed"
        figures = [f"{each:,.{0 if each >= 100 else 2}f} {self.unit}" for each in (self.ours, self.baseline)]
        return f"| {' | '.join([self.path, self.given, *figures, f'{ratio:.2f}', target, verdict])} |"


def percentile(seconds: Sequence[float], share: float) -> float:
    """In milliseconds."""
    return 1000 * float(np.percentile(seconds, share))
