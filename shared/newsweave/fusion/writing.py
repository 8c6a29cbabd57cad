"""Has the LLM turn the chosen extracts into one brief (GNR 4.3), and keeps only what passes."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from newsweave.config.models import ModelSettings
from newsweave.fusion.assembly import Writer
from newsweave.fusion.checking import Entailment
from newsweave.fusion.extractive import extract
from newsweave.fusion.plan import Fact, Plan
from newsweave.fusion.review import Review
from newsweave.models.llm import BudgetSpent, Llm, Reply
from newsweave.models.prompts import prompt_version, render_prompt
from newsweave.schemas.attempt import Attempt
from newsweave.schemas.narrative import Sentence
from newsweave.storage.entries import Entry
from newsweave.text.language import is_english

PROMPT = ("newsweave.fusion", "narrative")
# Prompts for one sentence, in the order of how often the default model passes with them.
WAYS = ("tighten", "reorder", "paraphrase")
MAX_TOKENS = 300
MAX_SENTENCE_TOKENS = 100

_LINE = re.compile(r"(?:report )?(headline|\d{1,2})[.:)]\s+(.+)", re.IGNORECASE)


@dataclass(frozen=True)
class Draft:
    """`writer` is None if nothing of the LLM's passed, and the extracts stand."""

    sentences: list[Sentence]
    headline: str | None
    writer: Writer | None
    attempt: Attempt


def may_rewrite(entry: Entry, settings: ModelSettings) -> bool:
    article = entry.article
    return (
        article.use == "rewrite"
        and entry.genre == "report"
        and bool(entry.passages)
        and settings.llm_may_read(article)
        and (settings.multilingual or is_english(article))
    )


def is_worth_writing(references: Sequence[Entry], settings: ModelSettings) -> bool:
    """A lone article with a title has nothing to fuse, and lacks nothing."""
    allowed = [entry for entry in references if may_rewrite(entry, settings)]
    return bool(allowed) and (len(set(references)) > 1 or not allowed[0].article.title)


def write(plan: Plan, llm: Llm, entailment: Entailment, settings: ModelSettings) -> Draft:
    """The LLM sees only the sentences that it may rewrite.

    A small model often copies them or runs them together. If none of its lines passes, it is given them
    one at a time, in one way after another.
    """
    offered = [each for each in plan.facts if may_rewrite(each.entry, settings) and not each.frame]
    review = Review(entailment, settings.multilingual, mends=True)
    prompt = render_prompt(*PROMPT, sentences=[pick.text for pick in offered])
    reply = llm.chat(prompt, MAX_TOKENS) if offered else Reply("", settings.llm_model, cut_off=False)
    sentences, headline = _read(reply, plan, offered, review)
    versions = [prompt_version(*PROMPT)]
    with suppress(BudgetSpent):
        for way in WAYS:
            if any(sentence.generated for sentence in sentences):
                break
            versions[1:] = [prompt_version(PROMPT[0], way)]
            sentences = _retold(plan, {pick: _reworded(pick, way, llm) for pick in offered}, review)
    return _draft(sentences, headline, Writer(reply.model, "+".join(versions)), review, settings)


def numbered_lines(reply: Reply) -> dict[str, str]:
    matches = (_LINE.fullmatch(line.replace("**", "")) for line in reversed(reply.lines))
    return {match[1].lower(): match[2] for match in matches if match}


def reviewed(
    plan: Plan,
    offered: Sequence[Fact],
    reply: Reply,
    version: str,
    entailment: Entailment,
    settings: ModelSettings,
) -> Draft:
    """The reply's lines are numbered as `offered` is, and are judged just as they are."""
    review = Review(entailment, settings.multilingual)
    return _draft(*_read(reply, plan, offered, review), Writer(reply.model, version), review, settings)


def _reworded(pick: Fact, way: str, llm: Llm) -> str | None:
    reply = llm.chat(render_prompt(PROMPT[0], way, sentence=pick.text), MAX_SENTENCE_TOKENS)
    return reply.lines[0] if len(reply.lines) == 1 and not _LINE.match(reply.lines[0]) else None


def _read(
    reply: Reply, plan: Plan, offered: Sequence[Fact], review: Review
) -> tuple[list[Sentence], str | None]:
    """The sentences and the headline."""
    lines, lead = numbered_lines(reply), plan.facts[0]
    sentences = _retold(plan, {pick: lines.get(str(at)) for at, pick in enumerate(offered, start=1)}, review)
    # A publisher's own title is never replaced.
    wants_headline = lead in offered and not lead.entry.article.title and "headline" in lines
    return sentences, review.headline(lines["headline"], lead) if wants_headline else None


def _retold(plan: Plan, lines: Mapping[Fact, str | None], review: Review) -> list[Sentence]:
    """Where a line fails, the extract stays."""
    sentences: list[Sentence] = []
    for pick in plan.facts:
        rewritten = review.sentence(line, pick, sentences) if (line := lines.get(pick)) else None
        sentences.append(
            rewritten or extract(pick, plan).model_copy(update={"evidence": pick.text, "support": 1.0})
        )
    return sentences


def _draft(
    sentences: list[Sentence], headline: str | None, writer: Writer, review: Review, settings: ModelSettings
) -> Draft:
    attempt = Attempt(**vars(writer), checker=settings.checker_model, rejected=review.rejected)
    is_generated = headline or any(sentence.generated for sentence in sentences)
    return Draft(sentences, headline, writer if is_generated else None, attempt)
