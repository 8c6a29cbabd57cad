"""What the generator is asked, and what becomes of its reply. Training and serving share both."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from string import ascii_uppercase

from newsweave.config.models import ModelSettings
from newsweave.fusion.assembly import Choice
from newsweave.fusion.generator.audience import Audience
from newsweave.fusion.generator.options import CHOSEN, Tellings
from newsweave.fusion.writing import may_rewrite
from newsweave.models.llm import Message, Reply
from newsweave.models.prompts import prompt_version, render_prompt
from newsweave.storage.entries import Entry
from newsweave.storage.vectors import Encode

PROMPT = ("newsweave.fusion", "generator")
MAX_TOKENS = 96
KEEP = "="
# An adapter learns to open with this, and no prompt mentions it. TGI may answer from the base model
# under the adapter's name, so only the mark shows who wrote a reply.
MARK = "§"
_NUMBER = re.compile(r"\d{1,2}(?=[.:)]\s)")


@dataclass(frozen=True)
class Brief:
    """`headlines` and `sentences` are those on offer, the best for the audience first."""

    references: Sequence[Entry]
    audience: Audience
    headlines: list[str]
    sentences: list[str]
    messages: list[Message]

    def answer(self, chosen: Collection[str], title: str | None = None) -> str:
        """The reply that would ask for these sentences, under this headline or else the focal article's."""
        letter = ascii_uppercase[self.headlines.index(title or Tellings(self.references).own_title)]
        numbered = enumerate(self.sentences, start=1)
        return "\n".join([MARK, letter, *(f"{n}. {KEEP}" for n, text in numbered if text in chosen)])

    def rankers_answer(self) -> str:
        """The reply that the ranker would give by itself."""
        return self.answer(self.sentences[:CHOSEN], self.headlines[0])

    def read(self, reply: Reply) -> list[str]:
        """The sentences that it names. Its own wording of one is never used."""
        named = {match[0] for line in reply.lines if (match := _NUMBER.match(line))}
        return [text for number, text in enumerate(self.sentences, start=1) if str(number) in named]

    def title(self, reply: Reply) -> str:
        lettered = zip(ascii_uppercase, self.headlines, strict=False)
        return next(
            (text for letter, text in lettered if letter in reply.lines), Tellings(self.references).own_title
        )


def brief_for(
    references: Sequence[Entry], audience: Audience, encode: Encode, settings: ModelSettings
) -> Brief:
    allowed, tellings = [each for each in references if may_rewrite(each, settings)], Tellings(references)
    headlines, sentences = tellings.ranked(allowed, audience, encode)
    # A title that the LLM may not read is offered unseen.
    unseen = None if references[0] in allowed else tellings.own_title
    lettered = list(
        zip(ascii_uppercase, ("..." if each == unseen else each for each in headlines), strict=False)
    )
    topics = audience.topics(references[0])
    messages = render_prompt(*PROMPT, topics=topics, headlines=lettered, sentences=sentences)
    return Brief(references, audience, headlines, sentences, messages)


def follow(brief: Brief, reply: Reply) -> Choice:
    """The reply's choice, as far as the rules allow."""
    tellings = Tellings(brief.references)
    picks = tellings.picks(brief.read(reply))
    title = tellings.title(brief.title(reply), picks)
    return Choice(picks, None if title == tellings.own_title else title, reply.model, prompt_version(*PROMPT))
