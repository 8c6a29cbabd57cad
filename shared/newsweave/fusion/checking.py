"""Decides whether a source supports a claim."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from math import exp, log, log1p
from pathlib import Path

from pydantic import BaseModel

from newsweave.config.models import ModelSettings
from newsweave.fusion.comparing import mismatch, new_words
from newsweave.fusion.evidence import find_evidence
from newsweave.nlp.language import CONVINCING_CHARACTERS, LANGUAGES, language_of
from newsweave.nlp.sentences import closed_up, split_sentences
from newsweave.nlp.words import function_words, share_found, stem, words

Entailment = Callable[[Sequence[tuple[str, str]]], list[float]]
Features = Mapping[str, float]

# Written by `newsweave eval verifier --refit`.
CALIBRATION = Path(__file__).with_name("calibration.json")
SHORT_CLAIM_WORDS = 15
_CERTAIN = 1 - 1e-5


class Calibration(BaseModel):
    """A logistic regression that is balanced at 0.5, and the score that a claim needs in each language."""

    intercept: float
    weights: dict[str, float]
    min_support: dict[str, float]

    def score(self, features: Features | None) -> float:
        if features is None:
            return 0.0
        return 1 / (
            1 + exp(-self.intercept - sum(each * features[name] for name, each in self.weights.items()))
        )

    def supports(self, verdict: "Verdict") -> bool:
        needed = self.min_support.get(verdict.language, max(self.min_support.values()))
        return verdict.fault is None and self.score(verdict.features) >= needed


@dataclass(frozen=True)
class Verdict:
    """`fault` is a failed exact comparison, whatever the score."""

    evidence: str
    features: Features | None
    fault: str | None = None
    language: str = "en"

    @property
    def score(self) -> float:
        return calibration().score(self.features)

    @property
    def supported(self) -> bool:
        return calibration().supports(self)

    @property
    def reason(self) -> str:
        return self.fault or "The evidence does not entail it clearly enough."


class Checker:
    """`load` gives the entailment model of a name. Each is loaded when its language first needs it."""

    def __init__(self, settings: ModelSettings, load: Callable[[str], Entailment]) -> None:
        self._settings, self._load = settings, cache(load)

    def reads(self, language: str) -> bool:
        return language in LANGUAGES or self._settings.multilingual

    def model(self, language: str) -> str:
        """The large English model reads the five languages better than the tagger's multilingual base."""
        return self._settings.checker_model if language in LANGUAGES else self._settings.tagger_model

    def entailment(self, language: str = "en") -> Entailment:
        return self._load(self.model(language))

    def check(self, claim: str, source: Sequence[str], language: str = "en") -> Verdict:
        """`source` is the cited article's sentences. A claim is as strong as its weakest sentence."""
        if not self.reads(language):
            return Verdict("", None, "The checker does not read this language.")
        sentences = list(map(closed_up, source))
        parts = split_sentences(closed_up(claim), language)
        verdicts = [self.check_sentence(each, sentences, language) for each in parts]
        weakest = min(verdicts, key=lambda verdict: verdict.score, default=Verdict("", None, "It is empty."))
        fault = weakest.fault or next((verdict.fault for verdict in verdicts if verdict.fault), None)
        return Verdict(weakest.evidence, weakest.features, fault, language)

    def check_sentence(self, claim: str, source: Sequence[str], language: str = "en") -> Verdict:
        evidence = find_evidence(claim, source, language)
        if evidence is None:
            return Verdict("", None, "It shares no word with the source.")
        whole = " ".join(source)
        [entailed] = self.entailment(language)([(evidence.text, claim)])
        # The model is as sure of many a false claim as of true ones. New words and new pairs give those away,
        # and it is less sure of a long sentence, however faithful.
        features = {
            "entailment": _log_odds(entailed),
            "new_words": log1p(len(new_words(claim, whole, language))),
            "kept_pairs": share_found(_pairs(claim, language), _pairs(whole, language)),
            "length": log(max(len(words(claim)) / SHORT_CLAIM_WORDS, 1)),
        }
        return Verdict(evidence.text, features, mismatch(claim, evidence, whole, language), language)


@cache
def calibration() -> Calibration:
    return Calibration.model_validate_json(CALIBRATION.read_bytes())


def language_to_check(text: str) -> str:
    """The detector is unsure of a few words, so there the function words decide."""
    if len(text) < CONVINCING_CHARACTERS and all(letter < "\u0250" for letter in text if letter.isalpha()):
        return by_function_words(text, LANGUAGES)
    return language_of(text)


def by_function_words(text: str, languages: Sequence[str]) -> str:
    """The first wins a tie."""
    found = words(text.lower())
    return max(languages, key=lambda language: sum(word in function_words(language) for word in found))


def _log_odds(chance: float) -> float:
    chance = min(max(chance, 1 - _CERTAIN), _CERTAIN)
    return log(chance / (1 - chance))


def _pairs(text: str, language: str) -> frozenset[str]:
    return frozenset(map(" ".join, pairwise(stem(word, language) for word in words(text.replace("-", " ")))))
