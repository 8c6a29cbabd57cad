"""Has the LLM fuse a reference set (GNR 4.3), and keeps only what its sources support."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from newsweave.fusion.extractive import MAX_WORDS, fits, headline, leans_on_earlier_text, repeats
from newsweave.models.llm import Llm
from newsweave.models.prompts import render_prompt
from newsweave.narratives.checking import Entailment, Verdict, check
from newsweave.runtime.metrics import CHECKED_SENTENCES
from newsweave.schemas.narrative import Sentence
from newsweave.storage.entries import Entry
from newsweave.text.sentences import shorten, split_sentences

REPORT_SENTENCES = 3
REPORT_CHARACTERS = 600
MAX_TOKENS = 220
MIN_HEADLINE_WORDS = 4

_HEADLINE = re.compile(r"headline:\s*(.+)", re.IGNORECASE)
_NUMBERED = re.compile(r"(?:report )?(\d)[.:)]\s+(.+)", re.IGNORECASE)


@dataclass(frozen=True)
class Draft:
    headline: str
    sentences: list[Sentence]
    model: str


def write(references: Sequence[Entry], llm: Llm, entailment: Entailment) -> Draft | None:
    """None unless what passes the check opens with the focal article and cites a second one."""
    reports = [shorten(" ".join(each.sentences[:REPORT_SENTENCES]), REPORT_CHARACTERS) for each in references]
    reply = llm.chat(render_prompt("newsweave.narratives", "narrative", reports=reports), MAX_TOKENS)
    title = headline(references[0])
    sentences: list[Sentence] = []
    for line in (line.replace("**", "") for line in reply.lines):
        if proposed := _HEADLINE.fullmatch(line):
            if (
                len(proposed[1].split()) >= MIN_HEADLINE_WORDS
                and _check(proposed[1], references[0], entailment).supported
            ):
                title = proposed[1]
        elif (numbered := _NUMBERED.fullmatch(line)) and 0 < int(numbered[1]) <= len(references):
            sentences += _supported(numbered[2], references[int(numbered[1]) - 1], sentences, entailment)
    cited = [sentence.sources[0] for sentence in sentences]
    if len(set(cited)) < 2 or cited[0] != references[0].id:
        return None
    return Draft(title, sentences, reply.model)


def _supported(
    passage: str, source: Entry, earlier: list[Sentence], entailment: Entailment
) -> list[Sentence]:
    """Stops at the first sentence that fails, since the next may lean on it."""
    kept: list[Sentence] = []
    for text in split_sentences(passage):
        if (
            (not kept and leans_on_earlier_text(text))
            or repeats(text, earlier + kept)
            or not fits(text, earlier + kept, MAX_WORDS)
        ):
            break
        verdict = _check(text, source, entailment)
        if not verdict.supported:
            break
        kept.append(
            Sentence(text=text, sources=[source.id], evidence=verdict.evidence, support=verdict.score)
        )
    return kept


def _check(claim: str, source: Entry, entailment: Entailment) -> Verdict:
    verdict = check(claim, source.sentences, entailment)
    CHECKED_SENTENCES.labels("supported" if verdict.supported else "rejected").inc()
    return verdict
