"""Judges what the LLM wrote against the facts that it was given, and records what it turns away."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import inf

from newsweave.fusion.attribution import evidence_by_source, facts_behind, is_copy, is_stretch
from newsweave.fusion.checking import Checker, Verdict, by_function_words
from newsweave.fusion.comparing import is_attributed, unknown_name
from newsweave.fusion.extractive import cited, extract
from newsweave.fusion.headlines.form import flaw, tidied
from newsweave.fusion.headlines.support import fault_of
from newsweave.fusion.plan import Fact, Plan
from newsweave.nlp.analyser import Analyser
from newsweave.nlp.analysis import Passage
from newsweave.nlp.dates import months
from newsweave.nlp.figures import numbers
from newsweave.nlp.qualifiers import qualifiers
from newsweave.nlp.words import content_stems, share_found, words
from newsweave.runtime.metrics import CHECKED_SENTENCES
from newsweave.schemas.article import Article
from newsweave.schemas.attempt import Rejection
from newsweave.schemas.narrative import SHORT_TEXT_CHARACTERS, Sentence

RECORDED_CHARACTERS = 1_000
READ_CHARACTERS = 2_000
MIN_ENTAILED = 0.5
# Log odds of entailment: 90% and 99%.
LIKELY, SURE = 2.2, 4.6
MIN_SCORE_IF_SURE = 0.55
# Of a fact's content words, the share that tells it.
MIN_TOLD = 0.4


@dataclass(frozen=True, eq=False)
class Written:
    """One of the LLM's sentences. `tells` are those of its `facts` that need no other sentence.

    There is no `sentence` if it was rejected.
    """

    passage: Passage
    facts: Sequence[Fact]
    tells: Sequence[Fact] = ()
    sentence: Sentence | None = None
    is_repair: bool = False

    @property
    def main(self) -> Fact | None:
        return self.facts[0] if self.facts else None

    @property
    def is_sound(self) -> bool:
        return self.sentence is not None

    def as_repair(self) -> "Written":
        return replace(self, is_repair=True)


class Review:
    """`shown` maps each fact that the LLM was given to the plan's fact that it is, or is a variant of."""

    def __init__(self, plan: Plan, shown: Mapping[Fact, Fact], checker: Checker, analyser: Analyser) -> None:
        self._plan, self._checker, self._analyser = plan, checker, analyser
        self._shown, self._in_plan = list(shown), shown
        self._language = plan.focal.language
        self._extracts = {fact: extract(fact, plan).text for fact in shown}
        self._source = [*self._extracts.values(), *_full_names(self._shown)]
        self.rejected: list[Rejection] = []

    def sentences(self, text: str) -> list[Written]:
        """The tagger reads it as it does an article, and so passes over boilerplate and torn quotations."""
        if not (text := text[:READ_CHARACTERS]):
            return []
        article = Article(id="written", body=text, language=self._language, genre="report")
        judged: list[Written] = []
        for passage in self._analyser.analyse(article).passages:
            before, found, after = text.partition(passage.text)
            if found and words(before):
                judged.append(self._unfit(before))
            if found:
                judged.append(self._judged(passage, judged))
                text = after
        return [*judged, self._unfit(text)] if words(text) else judged

    def headline(self, line: str) -> str | None:
        if not line:
            return None
        line = tidied(line, " ".join(self._source), self._language)
        if any(
            is_copy(line, each, self._language) for each in (self._plan.focal.article.title, *self._source)
        ):
            return None
        fault = flaw(line, self._language) or self._misleads(line)
        fault = fault or fault_of(line, self._source, self._checker, self._language)
        return line if self._passes(line, Verdict("", None, fault), is_sound=not fault) else None

    def push(self, line: str) -> str | None:
        if not line:
            return None
        fault = "It is too long." if len(line) > SHORT_TEXT_CHARACTERS else self._misleads(line)
        fault = fault or self._unfounded(line, facts_behind(line, self._shown, self._language))
        fault = fault or fault_of(line, self._source, self._checker, self._language)
        return line if self._passes(line, Verdict("", None, fault), is_sound=not fault) else None

    def reject(self, text: str, reason: str, support: float | None = None) -> None:
        facts = facts_behind(text, self._shown, self._language)
        self.rejected.append(
            Rejection(
                text=text.strip()[:RECORDED_CHARACTERS],
                source=(facts[0].entry if facts else self._plan.focal).id,
                evidence=" ".join(fact.text for fact in facts),
                support=support,
                reason=reason,
            )
        )

    def _planned(self, facts: Sequence[Fact]) -> list[Fact]:
        return list(dict.fromkeys(self._in_plan[each] for each in facts))

    def _unfit(self, text: str) -> Written:
        self._passes(text, Verdict("", None, "It is no whole sentence of news."), is_sound=False)
        return Written(
            Passage(text=text, language=self._language),
            self._planned(facts_behind(text, self._shown, self._language)),
        )

    def _judged(self, passage: Passage, earlier: Sequence[Written]) -> Written:
        text, language = passage.text, self._language
        facts = facts_behind(text, self._shown, language)
        planned = self._planned(facts)
        if facts and is_copy(text, self._extracts[facts[0]], language):
            return Written(facts[0].passage, planned[:1], planned[:1], extract(facts[0], self._plan))
        names = (
            word
            for name in passage.names
            for word in words(name.text.replace("-", " "))
            if not word.islower()
        )
        name = unknown_name(names, " ".join(self._source), language)
        fault = f"The source lacks the name {name}." if name else self._unfounded(text, facts, earlier)
        verdict = (
            Verdict("", None, fault) if fault else self._checker.check_sentence(text, self._source, language)
        )
        if not self._passes(text, verdict, is_sound=_is_sound(verdict)):
            return Written(passage, planned)
        checked = {
            "generated": not is_stretch(text, facts[0].text),
            "evidence": " ".join(fact.text for fact in facts),
            "support": verdict.score,
        }
        sentence = cited(text, evidence_by_source(passage, facts)).model_copy(update=checked)
        said = " ".join([*(each.passage.text for each in earlier if each.is_sound), text])
        return Written(
            passage,
            planned,
            self._planned([each for each in facts if self._tells(each, passage, said)]),
            sentence,
        )

    def _unfounded(self, text: str, facts: Sequence[Fact], earlier: Sequence[Written] = ()) -> str | None:
        """What is wrong, however sure the entailment model may be."""
        language = self._language
        if by_function_words(text, (language, "en")) != language:
            return "It is in another language than its sources."
        if not facts:
            return "It shares no word with the source."
        causes = (qualifiers(fact.text, language, "cause") for fact in facts)
        if len(facts) > 1 and qualifiers(text, language, "cause") and not any(causes):
            return "No source gives this cause."
        framed = {fact for each in earlier[-1:] if each.is_sound for fact in each.facts}
        return next(
            (fault for each in facts if each not in framed for fault in self._lost_frame(text, each)), None
        )

    def _lost_frame(self, text: str, fact: Fact) -> Iterator[str]:
        language, article = self._language, fact.entry.article
        if fact.frame == "claim" and not (
            is_attributed(text, language) or qualifiers(text, language, "doubt", "negation")
        ):
            yield "It tells a claim under check as fact."
        if fact.frame == "earlier" and self._draws_on(text, fact) and not _has_date(text, article, language):
            yield "It tells an earlier report without its date."
        is_named = (
            article.source.casefold() in text.casefold() if article.source else is_attributed(text, language)
        )
        if fact.frame == "disputed" and fact.passage.numbers & numbers(text, language) and not is_named:
            yield "It tells a disputed figure without its outlet."

    def _draws_on(self, text: str, fact: Fact) -> bool:
        """Whether it has more than names that only this fact has."""
        others = [each.passage.stems for each in self._shown if each is not fact]
        names = content_stems(" ".join(name.text for name in fact.passage.names), self._language)
        return bool(content_stems(text, self._language) & fact.passage.stems.difference(names, *others))

    def _tells(self, fact: Fact, passage: Passage, said: str) -> bool:
        """A response or a verdict must follow from the text. Any other fact may lose its details."""
        share = share_found(fact.passage.stems, content_stems(said, self._language))
        if fact.frame == "disputed":
            return fact.passage.numbers <= numbers(said, self._language)
        if not _is_answer(self._in_plan[fact], self._plan):
            return share >= MIN_TOLD
        if passage.answers >= 0.5 and share >= MIN_TOLD:
            return True
        return self._checker.entailment(self._language)([(said, fact.text)])[0] >= MIN_ENTAILED

    def _misleads(self, line: str) -> str | None:
        """A headline or a push text is read alone."""
        plan, language = self._plan, self._language
        if plan.focal.genre == "fact_check" or any(
            each.frame == "claim" or each.passage.chance("verdict") >= 0.5 for each in plan.facts
        ):
            return "A claim under check keeps its source's own headline and push text."
        facts = facts_behind(line, self._shown, language)
        if plan.facts[0] not in self._planned(facts):
            return "It does not tell the news."
        if any(fact.frame and (fact is plan.facts[0] or self._draws_on(line, fact)) for fact in facts):
            return "It has no room for the date or the outlet that its fact needs."
        is_answered = any(each.passage.chance("response") >= 0.5 for each in plan.facts[1:])
        is_qualified = any(qualifiers(each.text, language, "doubt", "saying") for each in facts)
        if (
            is_answered
            and is_qualified
            and not (is_attributed(line, language) or qualifiers(line, language, "doubt"))
        ):
            return "It states as fact what someone disputes."
        return None

    def _passes(self, text: str, verdict: Verdict, *, is_sound: bool) -> bool:
        CHECKED_SENTENCES.labels("supported" if is_sound else "rejected").inc()
        if not is_sound:
            self.reject(text, verdict.reason, verdict.score if verdict.features else None)
        return is_sound


def _is_sound(verdict: Verdict) -> bool:
    """The threshold suits claims on whole articles, and holds every new word against a paraphrase.

    Against a few sentences the model's own word counts for more, both ways.
    """
    odds = verdict.features["entailment"] if verdict.features and not verdict.fault else -inf
    return (verdict.supported and odds >= LIKELY) or (verdict.score >= MIN_SCORE_IF_SURE and odds >= SURE)


def _full_names(facts: Sequence[Fact]) -> list[str]:
    """Of the people whom the facts name in short, and whom one of their articles names in full."""
    told = " ".join(fact.text for fact in facts)
    named = (
        name for fact in facts for each in fact.entry.passages for name in each.names if name.kind == "person"
    )
    return sorted(
        {f"{name.text}." for name in named if name.text not in told and name.text.split()[-1] in told}
    )


def _has_date(text: str, article: Article, language: str) -> bool:
    day = article.published_at
    return not day or (day.month in months(text, language) and day.day in numbers(text, language))


def _is_answer(fact: Fact, plan: Plan) -> bool:
    is_sure = fact.passage.answers >= 0.5
    return is_sure or (fact.must_tell and not fact.frame and fact is not plan.facts[0])
