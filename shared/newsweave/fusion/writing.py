"""Has the LLM turn the chosen extracts into one brief (GNR 4.3), and keeps only what passes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from newsweave.config.models import ModelSettings
from newsweave.fusion.assembly import Writer
from newsweave.fusion.checking import Entailment, Verdict, check
from newsweave.fusion.extractive import HEADLINE_CHARACTERS, extract
from newsweave.fusion.novelty import facts_in
from newsweave.fusion.retelling import shortfall
from newsweave.fusion.selection import Pick
from newsweave.models.llm import Llm, Reply
from newsweave.models.prompts import prompt_version, render_prompt
from newsweave.runtime.metrics import CHECKED_SENTENCES
from newsweave.schemas.attempt import Attempt, Rejection
from newsweave.schemas.narrative import Sentence
from newsweave.storage.entries import Entry
from newsweave.text.language import is_english
from newsweave.text.words import words

PROMPT = ("newsweave.fusion", "narrative")
MAX_TOKENS = 300
MIN_HEADLINE_WORDS = 5
RECORDED_CHARACTERS = 1_000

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
        and not article.opinion
        and settings.llm_may_read(article)
        and (settings.multilingual or is_english(article))
    )


def is_worth_writing(cited: Sequence[Entry], settings: ModelSettings) -> bool:
    """One source has nothing to fuse."""
    return len(set(cited)) > 1 and any(may_rewrite(entry, settings) for entry in cited)


def write(picks: Sequence[Pick], llm: Llm, entailment: Entailment, settings: ModelSettings) -> Draft:
    """The LLM sees only the sentences that it may rewrite."""
    offered = [pick for pick in picks if may_rewrite(pick.entry, settings)]
    reply = llm.chat(render_prompt(*PROMPT, sentences=[pick.text for pick in offered]), MAX_TOKENS)
    return reviewed(picks, offered, reply, prompt_version(*PROMPT), entailment, settings)


def numbered_lines(reply: Reply) -> dict[str, str]:
    matches = (_LINE.fullmatch(line.replace("**", "")) for line in reversed(reply.lines))
    return {match[1].lower(): match[2] for match in matches if match}


def reviewed(
    picks: Sequence[Pick],
    offered: Sequence[Pick],
    reply: Reply,
    version: str,
    entailment: Entailment,
    settings: ModelSettings,
) -> Draft:
    """The reply's lines are numbered as `offered` is. Where a line fails, the extract stays."""
    lines = numbered_lines(reply)
    review = _Review(entailment, settings.multilingual)
    sentences: list[Sentence] = []
    for pick in picks:
        line = lines.get(str(offered.index(pick) + 1)) if pick in offered else None
        rewritten = review.sentence(line, pick, sentences) if line else None
        sentences.append(
            rewritten or extract(pick).model_copy(update={"evidence": pick.text, "support": 1.0})
        )
    # A publisher's own title is never replaced.
    wants_headline = picks[0] in offered and not picks[0].entry.article.title and "headline" in lines
    headline = review.headline(lines["headline"], picks[0]) if wants_headline else None
    writer = Writer(reply.model, version)
    attempt = Attempt(**vars(writer), checker=settings.checker_model, rejected=review.rejected)
    is_generated = headline or any(sentence.generated for sentence in sentences)
    return Draft(sentences, headline, writer if is_generated else None, attempt)


def _without_articles(text: str) -> list[str]:
    """A sentence that differs only in these, or in its commas, is a copy."""
    return [word for word in words(text.lower()) if word not in ("a", "an", "the")]


@dataclass
class _Review:
    entailment: Entailment
    multilingual: bool
    rejected: list[Rejection] = field(default_factory=list)

    def sentence(self, line: str, pick: Pick, earlier: Sequence[Sentence]) -> Sentence | None:
        if _without_articles(line) == _without_articles(pick.text):
            return None
        said = facts_in(sentence.text for sentence in earlier)
        verdict = self._judge(line, pick, shortfall(line, pick.text, said, is_foreign=pick.entry.is_foreign))
        if verdict is None:
            return None
        return Sentence(
            text=pick.dateline + line,
            sources=[pick.entry.id],
            generated=True,
            evidence=pick.text,
            support=verdict.score,
        )

    def headline(self, line: str, pick: Pick) -> str | None:
        line = line.removesuffix(".")
        fits = len(line.split()) >= MIN_HEADLINE_WORDS and len(line) <= HEADLINE_CHARACTERS
        fault = None if fits and not pick.entry.is_foreign else "It cannot serve as a headline."
        return line if self._judge(line, pick, fault) else None

    def _judge(self, line: str, pick: Pick, fault: str | None) -> Verdict | None:
        verdict = None if fault else check(line, [pick.text], self.entailment, self.multilingual)
        passed = verdict is not None and verdict.supported
        CHECKED_SENTENCES.labels("supported" if passed else "rejected").inc()
        if passed:
            return verdict
        self.rejected.append(
            Rejection(
                text=line[:RECORDED_CHARACTERS],
                source=pick.entry.id,
                evidence=pick.text,
                support=verdict.score if verdict else None,
                reason=verdict.reason if verdict else fault or "",
            )
        )
        return None
