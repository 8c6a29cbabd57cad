"""Decides whether a source supports a claim."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from newsweave.text.names import name_words
from newsweave.text.words import content_stems, numbers, share_found, stem, word_set, words

Entailment = Callable[[Sequence[tuple[str, str]]], list[float]]

MIN_SUPPORT = 0.9
EVIDENCE_SENTENCES = 3
MIN_SHARED_WORDS = 0.6
_HEDGES = frozenset(
    map(
        stem,
        word_set("""
            accuse according alleged allegedly apparently believe claim could denies estimated expected
            likely may might possible possibly reported reportedly said say suspect unconfirmed warn
        """),
    )
)


@dataclass(frozen=True)
class Verdict:
    evidence: str
    score: float

    @property
    def supported(self) -> bool:
        return self.score >= MIN_SUPPORT


def check(claim: str, source: Sequence[str], entailment: Entailment) -> Verdict:
    """`source` is the cited article's sentences. Exact comparisons come first, as the model misses them."""
    stems = content_stems(claim)
    nearest = _covering(stems, source)
    evidence = " ".join(dict.fromkeys(sentence for sentence in source if sentence in nearest))
    if not nearest or not _adds_nothing(claim, evidence) or _drops_hedge(claim, nearest[0]):
        return Verdict(evidence, 0.0)
    return Verdict(evidence, entailment([(evidence, claim)])[0])


def _covering(stems: frozenset[str], source: Sequence[str]) -> list[str]:
    """The few sentences that hold most of the claim's words, best first. Others only distract the model."""
    offered = {sentence: content_stems(sentence) for sentence in source}
    chosen: list[str] = []
    for _ in range(EVIDENCE_SENTENCES):
        best = max(offered, key=lambda sentence: len(stems & offered[sentence]))
        if stems.isdisjoint(offered[best]):
            break
        chosen.append(best)
        stems -= offered[best]
    return chosen


def _adds_nothing(claim: str, evidence: str) -> bool:
    known = frozenset(map(stem, words(evidence)))
    return (
        numbers(claim) <= numbers(evidence)
        and all(stem(name) in known for name in name_words(claim))
        and share_found(content_stems(claim), known) >= MIN_SHARED_WORDS
    )


def _drops_hedge(claim: str, nearest: str) -> bool:
    """The model takes "police said he stole it" to entail "he stole it"."""
    return _is_hedged(nearest) and not _is_hedged(claim)


def _is_hedged(sentence: str) -> bool:
    return any(stem(word) in _HEDGES for word in words(sentence) if word != "May")
