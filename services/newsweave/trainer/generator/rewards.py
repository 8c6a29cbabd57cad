"""What a reply is worth: the score of the narrative that serving would make of it."""

from collections.abc import Sequence
from dataclasses import dataclass

from newsweave.config.settings import Settings
from newsweave.fusion.extractive import extracts
from newsweave.fusion.generator.brief import Brief, follow
from newsweave.fusion.generator.options import card
from newsweave.fusion.titles import headline, narrative_headline
from newsweave.models.llm import Reply
from newsweave.storage.entries import Entry
from newsweave.storage.vectors import Encode


@dataclass(frozen=True)
class Outcome:
    """`wins` against the focal article. A `faithful` reply names a sentence of its sources."""

    reward: float
    wins: bool
    faithful: bool


def focal_card(focal: Entry) -> str:
    return card(headline(focal), [passage.text for passage in focal.passages])


@dataclass(frozen=True)
class Referee:
    encode: Encode
    settings: Settings

    def served(self, brief: Brief, reply: Reply) -> str:
        """As extracts, before the LLM writes them up."""
        choice = follow(brief, reply)
        title = choice.title or narrative_headline(choice.plan)[0]
        return card(title, [sentence.text for sentence in extracts(choice.plan)])

    def judge(self, brief: Brief, replies: Sequence[Reply]) -> list[Outcome]:
        texts = [focal_card(brief.references[0]), *(self.served(brief, reply) for reply in replies)]
        # Equal texts must tie, and a score varies a little with its place in a batch.
        distinct = list(dict.fromkeys(texts))
        scores = dict(zip(distinct, brief.audience.score(self.encode(distinct)).tolist(), strict=True))
        return [
            Outcome(scores[text], scores[text] > scores[texts[0]], bool(brief.read(reply)))
            for text, reply in zip(texts[1:], replies, strict=True)
        ]
