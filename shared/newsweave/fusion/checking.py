"""Decides whether a source supports a claim."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import exp, log, log1p

from newsweave.fusion.comparing import mismatch
from newsweave.fusion.evidence import find_evidence
from newsweave.text.inflection import content_roots, root
from newsweave.text.language import reads_foreign
from newsweave.text.sentences import closed_up, split_sentences
from newsweave.text.words import share_found, words

Entailment = Callable[[Sequence[tuple[str, str]]], list[float]]

# A logistic regression on `Verdict.features`, and a threshold, from `newsweave eval verifier --refit`.
WEIGHTS = (-0.309, 0.238, -0.678, 0.141, 0.983)
MIN_SUPPORT = 0.743
SHORT_CLAIM_WORDS = 15
_CERTAIN = 1 - 1e-5


@dataclass(frozen=True)
class Verdict:
    """`score` is balanced at 0.5. `fault` is a failed exact comparison, whatever the score."""

    evidence: str
    features: tuple[float, ...] | None
    fault: str | None = None

    @property
    def score(self) -> float:
        if self.features is None:
            return 0.0
        return 1 / (1 + exp(-sum(weight * each for weight, each in zip(WEIGHTS, self.features, strict=True))))

    @property
    def supported(self) -> bool:
        return self.fault is None and self.score >= MIN_SUPPORT

    @property
    def reason(self) -> str:
        return self.fault or "The evidence does not entail it clearly enough."


def check(claim: str, source: Sequence[str], entailment: Entailment, multilingual: bool = False) -> Verdict:
    """`source` is the cited article's sentences. A claim is as strong as its weakest sentence."""
    sentences = list(map(closed_up, source))
    verdicts = [_check(each, sentences, entailment) for each in split_sentences(closed_up(claim))]
    weakest = min(verdicts, key=lambda verdict: verdict.score, default=Verdict("", None, "It is empty."))
    fault = weakest.fault or next((verdict.fault for verdict in verdicts if verdict.fault), None)
    if not multilingual and reads_foreign(f"{claim} {weakest.evidence}"):
        fault = "The checker reads only English."
    return Verdict(weakest.evidence, weakest.features, fault)


def _check(claim: str, source: Sequence[str], entailment: Entailment) -> Verdict:
    evidence = find_evidence(claim, source)
    if evidence is None:
        return Verdict("", None, "It shares no word with the source.")
    whole = " ".join(source)
    entailed = min(max(entailment([(evidence.text, claim)])[0], 1 - _CERTAIN), _CERTAIN)
    claimed, stated = _roots(claim), _roots(whole)
    # The model is as sure of many a false claim as of true ones. New words and new pairs give those away,
    # and it is less sure of a long sentence, however faithful.
    features = (
        1,
        log(entailed / (1 - entailed)),
        log1p(len(content_roots(claim.replace("-", " ")).difference(stated))),
        share_found(frozenset(map(" ".join, pairwise(claimed))), frozenset(map(" ".join, pairwise(stated)))),
        log(max(len(claimed) / SHORT_CLAIM_WORDS, 1)),
    )
    return Verdict(evidence.text, features, mismatch(claim, evidence, whole))


def _roots(text: str) -> list[str]:
    return [root(word) for word in words(text.replace("-", " "))]
