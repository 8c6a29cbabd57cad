"""The checker against claims that people have labelled."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score

from newsweave.evaluation.stories.datasets import records
from newsweave.fusion.checking import WEIGHTS, Verdict

FOLDS = 5
# Below the 10% that is promised, since the share on other claims will differ by chance.
UNSUPPORTED_PASSING = 0.085


@dataclass(frozen=True)
class Claim:
    source: str
    text: str
    supported: bool
    group: str


def load_claims(folder: Path) -> list[Claim]:
    return [
        Claim(row["source"], row["claim"], row["supported"], f"{name}/{row['origin']}")
        for name in ("qags", "cliff")
        for row in records(folder / f"faithfulness/{name}.jsonl", "source", "claim", "supported", "origin")
    ]


def measure(claims: Sequence[Claim], scores: Sequence[float], passed: Sequence[bool]) -> dict[str, Any]:
    truth, groups = np.array([each.supported for each in claims]), np.array([each.group for each in claims])
    guesses, served = np.array(scores) >= 0.5, np.array(passed)
    accuracy = {
        str(group): float(balanced_accuracy_score(truth[groups == group], guesses[groups == group]))
        for group in np.unique(groups)
    }
    return {
        "claims": len(claims),
        "balanced_accuracy": {"mean": float(np.mean(list(accuracy.values())))} | accuracy,
        "supported_kept": float(served[truth].mean()),
        "unsupported_passed": float(served[~truth].mean()),
    }


def refit(claims: Sequence[Claim], verdicts: Sequence[Verdict]) -> dict[str, Any]:
    """Coefficients from all claims, and each claim's verdict under those fitted without its article."""
    truth, groups = np.array([each.supported for each in claims]), np.array([each.group for each in claims])
    judged = np.array([each.features is not None for each in verdicts])
    faultless = np.array([each.fault is None for each in verdicts])
    features = np.array([(each.features or (0,) * len(WEIGHTS))[1:] for each in verdicts])
    weights = np.array([100 / np.sum((groups == each.group) & (truth == each.supported)) for each in claims])
    folds = np.array([crc32(each.source.encode()) % FOLDS for each in claims])

    def fit(rows: NDArray[np.bool_]) -> tuple[Any, NDArray[np.float64], float]:
        model = LogisticRegression().fit(
            features[rows & judged], truth[rows & judged], weights[rows & judged]
        )
        scores = model.predict_proba(features)[:, 1] * judged
        threshold = np.quantile((scores * faultless)[rows & ~truth], 1 - UNSUPPORTED_PASSING)
        return model, scores, max(float(threshold), 0.5)

    scores, passed = np.zeros(len(claims)), np.zeros(len(claims), bool)
    for fold in range(FOLDS):
        held = folds == fold
        _, fitted, threshold = fit(~held)
        scores[held], passed[held] = fitted[held], (faultless & (fitted >= threshold))[held]
    model, _, threshold = fit(folds >= 0)
    return {
        "weights": [round(float(each), 3) for each in (*model.intercept_, *model.coef_[0])],
        "min_support": round(threshold, 3),
        "cross_validated": measure(claims, scores.tolist(), passed.tolist()),
    }
