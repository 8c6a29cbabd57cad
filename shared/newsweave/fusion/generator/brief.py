"""What the generator is asked, and what becomes of its reply. Training and serving share both."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from newsweave.config.models import ModelSettings
from newsweave.fusion.checking import Entailment
from newsweave.fusion.generator.audience import Audience
from newsweave.fusion.selection import select
from newsweave.fusion.writing import Draft, may_rewrite, numbered_lines, reviewed
from newsweave.models.llm import Message, Reply
from newsweave.models.prompts import prompt_version, render_prompt
from newsweave.storage.entries import Entry
from newsweave.storage.vectors import Vectors

Encode = Callable[[Sequence[str]], Vectors]
# By the source's sentence: its new wording, or `KEEP`.
Lines = Mapping[str, str]

PROMPT = ("newsweave.fusion", "generator")
MAX_OFFERED = 8
MAX_TOKENS = 96
KEEP = "="
# An adapter learns to open with this, and no prompt mentions it. TGI may answer from the base model
# under the adapter's name, so only the mark shows who wrote a reply.
MARK = "§"
# Outweighs salience, but not a changed or disputed figure.
CHOICE_WEIGHT = 0.3


@dataclass(frozen=True)
class Brief:
    """`sentences` are those on offer, the closest to the audience first."""

    references: Sequence[Entry]
    audience: Audience
    sentences: list[str]
    messages: list[Message]

    def answer(self, lines: Lines) -> str:
        """The reply that would ask for these lines."""
        numbered = enumerate(self.sentences, start=1)
        return "\n".join([MARK, *(f"{number}. {lines[text]}" for number, text in numbered if text in lines)])

    def read(self, reply: Reply) -> Lines:
        lines, numbered = numbered_lines(reply), enumerate(self.sentences, start=1)
        return {text: lines[str(number)] for number, text in numbered if str(number) in lines}


def brief_for(
    references: Sequence[Entry], audience: Audience, encode: Encode, settings: ModelSettings
) -> Brief:
    allowed = (entry for entry in references if may_rewrite(entry, settings))
    texts = list(dict.fromkeys(passage.text for entry in allowed for passage in entry.passages))
    order = np.argsort(-audience.score(encode(texts)), kind="stable").tolist() if texts else []
    sentences = [texts[place] for place in order[:MAX_OFFERED]]
    messages = render_prompt(*PROMPT, topics=audience.topics(references[0]), sentences=sentences)
    return Brief(references, audience, sentences, messages)


def follow(brief: Brief, reply: Reply, entailment: Entailment, settings: ModelSettings) -> Draft:
    """The reply's choice, as far as the rules of selection allow, and its wording, as far as it passes."""
    lines = brief.read(reply)
    emphasis = {text: CHOICE_WEIGHT if text in lines else -CHOICE_WEIGHT for text in brief.sentences}
    picks = select(brief.references, emphasis=emphasis if lines else None)
    reworded = [pick for pick in picks if lines.get(pick.text, KEEP) != KEEP]
    text = "\n".join(f"{number}. {lines[pick.text]}" for number, pick in enumerate(reworded, start=1))
    renumbered = replace(reply, text=text, cut_off=False)
    return reviewed(picks, reworded, renumbered, prompt_version(*PROMPT), entailment, settings)
