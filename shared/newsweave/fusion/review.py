"""Judges the LLM's lines, and keeps a record of those that it turns away."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice

from newsweave.fusion.checking import Entailment, Verdict, check
from newsweave.fusion.mending import mended
from newsweave.fusion.novelty import facts_in
from newsweave.fusion.plan import Fact
from newsweave.fusion.retelling import LOSES_TOO_MUCH, is_copy, shortfall, tells_all
from newsweave.fusion.titles import HEADLINE_CHARACTERS
from newsweave.runtime.metrics import CHECKED_SENTENCES
from newsweave.schemas.attempt import Rejection
from newsweave.schemas.narrative import Sentence

MIN_HEADLINE_WORDS = 5
MENDS_CHECKED = 2
RECORDED_CHARACTERS = 1_000


@dataclass
class Review:
    """With `mends`, the good part of a failed line is kept, if the sentence then passes."""

    entailment: Entailment
    multilingual: bool
    mends: bool = False
    rejected: list[Rejection] = field(default_factory=list)

    def sentence(self, line: str, pick: Fact, earlier: Sequence[Sentence]) -> Sentence | None:
        if is_copy(line, pick.text):
            return None
        told = [sentence.text for sentence in earlier]
        verdict = self._retelling(line, pick, told)
        if self._passes(line, pick, verdict):
            return _generated(line, pick, verdict)
        forms = mended(line, pick.text) if self.mends else []
        hopeful = (
            each for each in forms if not is_copy(each, pick.text) and not _shortfall(each, pick, told)
        )
        for form in islice(hopeful, MENDS_CHECKED):
            if (verdict := self._retelling(form, pick, told)).supported:
                CHECKED_SENTENCES.labels("supported").inc()
                return _generated(form, pick, verdict)
        return None

    def headline(self, line: str, pick: Fact) -> str | None:
        line = line.removesuffix(".")
        if is_copy(line, pick.text):
            return None
        fits = len(line.split()) >= MIN_HEADLINE_WORDS and len(line) <= HEADLINE_CHARACTERS
        if fits and not pick.entry.is_foreign:
            verdict = check(line, [pick.text], self.entailment, self.multilingual)
        else:
            verdict = Verdict(pick.text, None, "It cannot serve as a headline.")
        return line if self._passes(line, pick, verdict) else None

    def _retelling(self, line: str, pick: Fact, told: Sequence[str]) -> Verdict:
        if fault := _shortfall(line, pick, told):
            return Verdict(pick.text, None, fault)
        verdict = check(line, [pick.text], self.entailment, self.multilingual)
        if verdict.supported and not tells_all(line, pick.text, told, self.entailment):
            return Verdict(verdict.evidence, verdict.features, LOSES_TOO_MUCH)
        return verdict

    def _passes(self, line: str, pick: Fact, verdict: Verdict) -> bool:
        CHECKED_SENTENCES.labels("supported" if verdict.supported else "rejected").inc()
        if not verdict.supported:
            self.rejected.append(
                Rejection(
                    text=line[:RECORDED_CHARACTERS],
                    source=pick.entry.id,
                    evidence=pick.text,
                    support=verdict.score if verdict.features else None,
                    reason=verdict.reason,
                )
            )
        return verdict.supported


def _shortfall(line: str, pick: Fact, told: Sequence[str]) -> str | None:
    return shortfall(line, pick.text, facts_in(told), is_foreign=pick.entry.is_foreign)


def _generated(line: str, pick: Fact, verdict: Verdict) -> Sentence:
    return Sentence(
        text=line,
        sources=[pick.entry.id],
        generated=True,
        evidence=pick.text,
        support=verdict.score,
    )
