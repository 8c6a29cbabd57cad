"""What the generator is asked, and what becomes of its reply. Training and serving share both."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from string import ascii_uppercase

from newsweave.config.models import ModelSettings
from newsweave.fusion.assembly import Writer
from newsweave.fusion.checking import Entailment
from newsweave.fusion.generator.audience import Audience
from newsweave.fusion.generator.options import CHOSEN, Tellings
from newsweave.fusion.writing import Draft, may_rewrite, numbered_lines, reviewed
from newsweave.models.llm import Message, Reply
from newsweave.models.prompts import prompt_version, render_prompt
from newsweave.storage.entries import Entry
from newsweave.storage.vectors import Encode

# By the source's sentence: its new wording, or `KEEP`.
Lines = Mapping[str, str]

PROMPT = ("newsweave.fusion", "generator")
MAX_TOKENS = 96
KEEP = "="
# An adapter learns to open with this, and no prompt mentions it. TGI may answer from the base model
# under the adapter's name, so only the mark shows who wrote a reply.
MARK = "§"


@dataclass(frozen=True)
class Brief:
    """`headlines` and `sentences` are those on offer, the best for the audience first."""

    references: Sequence[Entry]
    audience: Audience
    headlines: list[str]
    sentences: list[str]
    messages: list[Message]

    def answer(self, lines: Lines, title: str | None = None) -> str:
        """The reply that would ask for these lines, under this headline or else the focal article's."""
        letter = ascii_uppercase[self.headlines.index(title or Tellings(self.references).own_title)]
        numbered = enumerate(self.sentences, start=1)
        return "\n".join([MARK, letter, *(f"{n}. {lines[text]}" for n, text in numbered if text in lines)])

    def rankers_answer(self) -> str:
        """The reply that the ranker would give by itself."""
        return self.answer(dict.fromkeys(self.sentences[:CHOSEN], KEEP), self.headlines[0])

    def read(self, reply: Reply) -> Lines:
        lines, numbered = numbered_lines(reply), enumerate(self.sentences, start=1)
        return {text: lines[str(number)] for number, text in numbered if str(number) in lines}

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


def follow(brief: Brief, reply: Reply, entailment: Entailment, settings: ModelSettings) -> Draft:
    """The reply's choice, as far as the rules allow, and its wording, as far as it passes."""
    lines, tellings = brief.read(reply), Tellings(brief.references)
    picks = tellings.picks(lines)
    title = tellings.title(brief.title(reply), picks)
    reworded = [pick for pick in picks.facts if not pick.frame and lines.get(pick.text, KEEP) != KEEP]
    text = "\n".join(f"{number}. {lines[pick.text]}" for number, pick in enumerate(reworded, start=1))
    renumbered = replace(reply, text=text, cut_off=False)
    draft = reviewed(picks, reworded, renumbered, prompt_version(*PROMPT), entailment, settings)
    is_usual = [pick.text for pick in picks.facts] == [pick.text for pick in tellings.usual.facts]
    if not draft.writer and not (is_usual and title == tellings.own_title):
        draft = replace(draft, writer=Writer(reply.model, draft.attempt.prompt_version, only_chose=True))
    return replace(draft, headline=title)
