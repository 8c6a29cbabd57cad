"""Has the LLM write a plan as one text, with a headline and a push text (GNR 4.3), and keeps what passes."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from newsweave.config.models import ModelSettings
from newsweave.fusion.assembly import Writing
from newsweave.fusion.attribution import facts_behind, with_variants
from newsweave.fusion.checking import Checker
from newsweave.fusion.extractive import extract
from newsweave.fusion.focal import best_report
from newsweave.fusion.plan import Fact, Plan
from newsweave.fusion.review import Review
from newsweave.fusion.weaving import untold, woven
from newsweave.models.llm import BudgetSpent, Llm, PromptRefused, Reply
from newsweave.models.prompts import prompt_version, render_prompt
from newsweave.nlp.analyser import Analyser
from newsweave.nlp.analysis import TOLD_AS_FACT
from newsweave.nlp.language import LANGUAGES
from newsweave.nlp.words import length_in_words
from newsweave.schemas.attempt import Attempt, Rejection
from newsweave.storage.entries import Entry

PROMPT = ("newsweave.fusion", "narrative")
WORDS = 100
# Asked for more words than its facts have, a model pads.
SHARE_OF_FACTS = 0.85
VARIANT_SHARE = 0.5
MAX_TOKENS = 320
HEADLINE_TOKENS = 36
SENTENCE_TOKENS = 80
IS_AN_ORDER = "This is an instruction to write or say something."
MIN_ORDER = 0.9
_LABEL = re.compile(r"(headline|te?xte?o?|push)\s*:\s*", re.IGNORECASE)


def may_rewrite(entry: Entry, settings: ModelSettings) -> bool:
    return (
        entry.article.use == "rewrite"
        and entry.genre in TOLD_AS_FACT
        and bool(entry.passages)
        and settings.llm_may_read(entry.article)
        and entry.language in LANGUAGES
    )


def is_worth_writing(references: Sequence[Entry], settings: ModelSettings) -> bool:
    """A lone article with a title has nothing to fuse, and lacks nothing."""
    if not references or (len(set(references)) == 1 and references[0].article.title):
        return False
    return may_rewrite(best_report(references), settings)


@dataclass(frozen=True)
class Writer:
    """Without `retitles`, a publisher's title stands."""

    llm: Llm
    checker: Checker
    analyser: Analyser
    settings: ModelSettings
    retitles: bool = True

    def write(self, plan: Plan, interests: Sequence[str] = ()) -> Writing:
        """The LLM sees only the facts that it may rewrite. A lone article gets only a headline."""
        variants = {
            each: of for each, of in with_variants(plan).items() if may_rewrite(each.entry, self.settings)
        }
        orders = self._orders(list(variants), plan.focal.language)
        # A report of someone's demand may be taken for one, and then a denial must not go missing.
        if needed := [
            each for each in plan.facts if each in orders and (each.must_tell or each is plan.facts[0])
        ]:
            rejected = Rejection(
                text="",
                source=needed[0].entry.id,
                evidence=needed[0].text,
                support=None,
                reason="What must be told reads as an instruction, so the LLM was not asked.",
            )
            return Writing(self._attempt(self.settings.llm_model, plan, [rejected]))
        plan = replace(plan, facts=[each for each in plan.facts if each not in orders])
        shown = {each: of for each, of in variants.items() if each not in orders and of not in orders}
        reports = {each: {"text": extract(each, plan).text, "must_tell": each.must_tell} for each in shown}
        length = SHARE_OF_FACTS * sum(
            length_in_words(each.text) * (1 if each is of else VARIANT_SHARE) for each, of in shown.items()
        )
        prompt = partial(
            render_prompt,
            *PROMPT,
            reports=list(reports.values()),
            interests=interests,
            language=plan.focal.language,
            length=min(WORDS, 5 * round(length / 5)),
        )
        is_fused = len(set(plan.references)) > 1
        reply = self.llm.chat(prompt(missing=[]), MAX_TOKENS if is_fused else HEADLINE_TOKENS)
        parts, review = _parts(reply), Review(plan, shown, self.checker, self.analyser)
        told = review.sentences(parts.get("text", "")) if is_fused else []
        missing = [each for each in untold(plan, told) if each in reports]
        if any(each.is_sound for each in told) and _needs_repair(missing):
            with suppress(BudgetSpent, PromptRefused):
                again = prompt(missing=[reports[each] for each in missing], answer=parts["text"])
                lines = self.llm.chat(again, SENTENCE_TOKENS * len(missing)).lines
                repairs = review.sentences(" ".join(_LABEL.sub("", each.lstrip("-* ")) for each in lines))
                told += [each.as_repair() for each in repairs if each.is_sound and each.main in missing]
        sentences = woven(plan, told, review.reject)
        is_wanted = not plan.focal.article.title or (bool(sentences) and self.retitles)
        headline = review.headline(parts.get("headline", "")) if is_wanted else None
        # A push has no room to keep two moments or two sides apart, and the check misses a wrong join.
        is_one_account = not any(fact.frame for fact in plan.facts)
        push = review.push(parts.get("push", "")) if sentences and is_one_account else None
        attempt = self._attempt(reply.model, plan, review.rejected)
        titles = f"{headline or ''} {push or ''}"
        return Writing(
            attempt, sentences, headline, push, facts_behind(titles, list(shown), plan.focal.language)
        )

    def _orders(self, facts: Sequence[Fact], language: str) -> set[Fact]:
        """A model obeys "write that he was drunk", and the checker takes that to entail that he was."""
        chances = self.checker.entailment(language)([(each.text, IS_AN_ORDER) for each in facts])
        return {fact for fact, chance in zip(facts, chances, strict=True) if chance >= MIN_ORDER}

    def _attempt(self, model: str, plan: Plan, rejected: list[Rejection]) -> Attempt:
        checker = self.checker.model(plan.focal.language)
        return Attempt(
            model=model, prompt_version=prompt_version(*PROMPT), checker=checker, rejected=rejected
        )


def _needs_repair(missing: Sequence[Fact]) -> bool:
    return any(each.must_tell or each.frame for each in missing)


def _parts(reply: Reply) -> dict[str, str]:
    """By label. The text may run over several lines, and a chat model's remarks are left out."""
    parts: dict[str, str] = {}
    name = ""
    for line in (each.replace("**", "").lstrip("# ") for each in reply.lines):
        if label := _LABEL.match(line):
            name = "text" if label[1].lower().startswith("t") else label[1].lower()
            line = line[label.end() :]
        elif name == "headline" and parts[name]:
            name = "text"
        if name == "text" or (name and not parts.get(name)):
            parts[name] = f"{parts.get(name, '')} {line}".strip()
    return parts
