"""The checker against labelled claims: people's labels in English, and a model's in the other languages."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score

from newsweave.evaluation.stories.datasets import records
from newsweave.fusion.checking import CALIBRATION, Calibration, Checker, Verdict, calibration
from newsweave.nlp.language import LANGUAGES
from newsweave.nlp.sentences import closed_up, split_sentences

FOLDS = 5
# Below the 10% that is promised, since the share on other claims will differ by chance.
UNSUPPORTED_PASSING = 0.085
# A source's line starts with "=", and those of its true and false claims with "+" and "-".
WRITTEN_CLAIMS = Path(__file__).with_name("claims")


@dataclass(frozen=True)
class Claim:
    source: str
    text: str
    supported: bool
    group: str
    language: str = "en"


Checked = Sequence[tuple[Claim, Verdict]]


def load_claims(folder: Path) -> list[Claim]:
    return [
        Claim(row["source"], row["claim"], row["supported"], f"{name}/{row['origin']}")
        for name in ("qags", "cliff")
        for row in records(folder / f"faithfulness/{name}.jsonl", "source", "claim", "supported", "origin")
    ]


def written_claims() -> list[Claim]:
    return [
        Claim(source[2:], line[2:], line[0] == "+", language, language)
        for language in LANGUAGES[1:]
        for block in (WRITTEN_CLAIMS / f"{language}.txt").read_text("utf-8").split("\n\n")
        for source, *lines in [block.splitlines()]
        for line in lines
    ]


def report(folder: Path, checker: Checker, refit: bool) -> dict[str, Any]:
    """With `refit`, the calibration file is written anew first."""
    checked = [(each, _verdict(each, checker)) for each in (*load_claims(folder), *written_claims())]
    if refit:
        CALIBRATION.write_text(f"{fit(checked).model_dump_json(indent=2)}\n")
        calibration.cache_clear()
    figures = _by_language(checked, [calibration()] * len(checked))
    return figures | ({"cross_validated": cross_validated(checked)} if refit else {})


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


def fit(checked: Checked) -> Calibration:
    """Coefficients from the English claims, whose errors are real ones, and a threshold for each language."""
    judged = [(claim, each.features) for claim, each in checked if each.features and claim.language == "en"]
    names, kinds = list(judged[0][1]), [(claim.group, claim.supported) for claim, _ in judged]
    model = LogisticRegression().fit(
        [[features[name] for name in names] for _, features in judged],
        [claim.supported for claim, _ in judged],
        [100 / kinds.count(each) for each in kinds],
    )
    weights = {name: round(each, 3) for name, each in zip(names, model.coef_[0].tolist(), strict=True)}
    fitted = Calibration(intercept=round(float(model.intercept_[0]), 3), weights=weights, min_support={})
    for language in LANGUAGES:
        false = [verdict for claim, verdict in checked if claim.language == language and not claim.supported]
        scores = [0 if each.fault else fitted.score(each.features) for each in false]
        fitted.min_support[language] = max(round(float(np.quantile(scores, 1 - UNSUPPORTED_PASSING)), 3), 0.5)
    return fitted


def cross_validated(checked: Checked) -> dict[str, Any]:
    """Each claim under the calibration that was fitted without its source."""
    folds = [crc32(claim.source.encode()) % FOLDS for claim, _ in checked]
    fits = {
        held: fit([each for each, fold in zip(checked, folds, strict=True) if fold != held])
        for held in set(folds)
    }
    return _by_language(checked, [fits[fold] for fold in folds])


def _by_language(checked: Checked, calibrations: Sequence[Calibration]) -> dict[str, Any]:
    rows = [
        (claim, each.score(verdict.features), each.supports(verdict))
        for (claim, verdict), each in zip(checked, calibrations, strict=True)
    ]
    english, others = (
        [row for row in rows if (row[0].language == "en") == wanted] for wanted in (True, False)
    )
    return measure(*zip(*english, strict=True)) | {"other_languages": measure(*zip(*others, strict=True))}


def _verdict(claim: Claim, checker: Checker) -> Verdict:
    return checker.check(claim.text, split_sentences(closed_up(claim.source), claim.language), claim.language)
