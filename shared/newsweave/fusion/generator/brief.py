"""What the generator is asked, and what becomes of its reply. Training and serving share both."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from newsweave.config.durations import DAY
from newsweave.config.models import ModelSettings
from newsweave.fusion.assembly import Writer
from newsweave.fusion.checking import Entailment
from newsweave.fusion.extractive import headline
from newsweave.fusion.generator.audience import Audience
from newsweave.fusion.headlines.form import flaw
from newsweave.fusion.selection import Pick, select
from newsweave.fusion.writing import Draft, may_rewrite, numbered_lines, reviewed
from newsweave.models.headlines.proposer import Encode
from newsweave.models.llm import Message, Reply
from newsweave.models.prompts import prompt_version, render_prompt
from newsweave.storage.entries import Entry
from newsweave.text.words import numbers

# By the source's sentence: its new wording, or `KEEP`.
Lines = Mapping[str, str]

PROMPT = ("newsweave.fusion", "generator")
LETTERS = "ABCDEF"
MAX_OFFERED = 8
MAX_TOKENS = 96
KEEP = "="
# An adapter learns to open with this, and no prompt mentions it. TGI may answer from the base model
# under the adapter's name, so only the mark shows who wrote a reply.
MARK = "§"
# Outweighs salience, but not a changed or disputed figure.
CHOICE_WEIGHT = 0.3
# A narrative of fewer words is filled up with sentences that the model did not choose.
MIN_WORDS = 45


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
        letter = LETTERS[self.headlines.index(title or headline(self.references[0]))]
        numbered = enumerate(self.sentences, start=1)
        return "\n".join([MARK, letter, *(f"{n}. {lines[text]}" for n, text in numbered if text in lines)])

    def rankers_answer(self) -> str:
        """The reply that the ranker would give by itself."""
        return self.answer(dict.fromkeys(self.sentences[:1], KEEP), self.headlines[0])

    def read(self, reply: Reply) -> Lines:
        lines, numbered = numbered_lines(reply), enumerate(self.sentences, start=1)
        return {text: lines[str(number)] for number, text in numbered if str(number) in lines}

    def title(self, reply: Reply) -> str:
        lettered = zip(LETTERS, self.headlines, strict=False)
        return next(
            (text for letter, text in lettered if letter in reply.lines), headline(self.references[0])
        )


def card(title: str, sentences: Sequence[str]) -> str:
    """The text that a ranker scores."""
    return f"{title}. {' '.join(sentences)}"


def brief_for(
    references: Sequence[Entry], audience: Audience, encode: Encode, settings: ModelSettings
) -> Brief:
    """The ranker scores the narrative that each sentence leads to, under each headline."""
    allowed = [entry for entry in references if may_rewrite(entry, settings)]
    titles = _titles(references[0], allowed)
    texts = list(dict.fromkeys(passage.text for entry in allowed for passage in entry.passages))
    if len(texts) > MAX_OFFERED:
        texts = [texts[at] for at in sorted((-audience.score(encode(texts))).argsort()[:MAX_OFFERED])]
    picks = {text: _picks(references, [text]) for text in texts}
    cards = {
        (title, text): card(title, [pick.dateline + pick.text for pick in picks[text]])
        for title in titles
        for text in texts
    }
    distinct = list(dict.fromkeys(cards.values()))
    scores = dict(zip(distinct, audience.score(encode(distinct)), strict=True)) if distinct else {}
    best = sorted(cards, key=lambda pair: -scores[cards[pair]])
    headlines = list(dict.fromkeys([*(title for title, _ in best), *titles]))
    sentences = list(dict.fromkeys(text for _, text in best))
    # A title that the LLM may not read is offered unseen.
    hidden = None if references[0] in allowed else titles[0]
    lettered = zip(LETTERS, ("..." if each == hidden else each for each in headlines), strict=False)
    topics = audience.topics(references[0])
    messages = render_prompt(*PROMPT, topics=topics, headlines=list(lettered), sentences=sentences)
    return Brief(references, audience, headlines, sentences, messages)


def follow(brief: Brief, reply: Reply, entailment: Entailment, settings: ModelSettings) -> Draft:
    """The reply's choice, as far as the rules of selection allow, and its wording, as far as it passes."""
    lines, title = brief.read(reply), brief.title(reply)
    picks = _picks(brief.references, lines)
    reworded = [pick for pick in picks if lines.get(pick.text, KEEP) != KEEP]
    text = "\n".join(f"{number}. {lines[pick.text]}" for number, pick in enumerate(reworded, start=1))
    renumbered = replace(reply, text=text, cut_off=False)
    draft = reviewed(picks, reworded, renumbered, prompt_version(*PROMPT), entailment, settings)
    usual = headline(brief.references[0]), [pick.text for pick in select(brief.references)]
    if not draft.writer and (title, [pick.text for pick in picks]) != usual:
        draft = replace(draft, writer=Writer(reply.model, draft.attempt.prompt_version, only_chose=True))
    return replace(draft, headline=title)


def _titles(focal: Entry, sources: Sequence[Entry]) -> list[str]:
    """The focal article's own, and those of its day that are plain statements and bring no other figure."""
    figures = numbers(f"{headline(focal)} {focal.passages[0].text}")
    others = [
        title
        for entry in sources
        if (title := entry.article.title) and not flaw(title) and numbers(title) <= figures
        if abs(entry.published_at - focal.published_at) < DAY
    ]
    return list(dict.fromkeys([headline(focal), *others]))[: len(LETTERS)]


def _picks(references: Sequence[Entry], chosen: Collection[str]) -> list[Pick]:
    if not chosen:
        return select(references)
    emphasis = {
        passage.text: CHOICE_WEIGHT if passage.text in chosen else -CHOICE_WEIGHT
        for entry in references
        for passage in entry.passages
    }
    return select(references, emphasis=emphasis, min_words=MIN_WORDS)
