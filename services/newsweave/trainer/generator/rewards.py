"""What a reply is worth: the score of the narrative that serving would make of it."""

from collections.abc import Sequence
from dataclasses import dataclass

from newsweave.config.settings import Settings
from newsweave.fusion.checking import Entailment, check
from newsweave.fusion.generator.brief import KEEP, Brief, follow
from newsweave.fusion.generator.options import card
from newsweave.fusion.titles import headline
from newsweave.models.llm import Reply
from newsweave.storage.entries import Entry
from newsweave.storage.vectors import Encode
from newsweave.text.words import words


@dataclass(frozen=True)
class Outcome:
    """`wins` against the focal article. `faithful` is of the reply, before serving drops what fails."""

    reward: float
    wins: bool
    faithful: bool


def focal_card(focal: Entry) -> str:
    return card(headline(focal), [passage.text for passage in focal.passages])


def claims(brief: Brief, reply: Reply) -> list[tuple[str, str]]:
    """Each source sentence that the reply rewords, with its new wording."""
    return [
        (text, wording)
        for text, wording in brief.read(reply).items()
        if wording != KEEP and words(wording.lower()) != words(text.lower())
    ]


@dataclass(frozen=True)
class Referee:
    encode: Encode
    entailment: Entailment
    settings: Settings

    def served(self, brief: Brief, reply: Reply) -> str:
        draft = follow(brief, reply, self.entailment, self.settings)
        return card(draft.headline or "", [sentence.text for sentence in draft.sentences])

    def judge(self, brief: Brief, replies: Sequence[Reply]) -> list[Outcome]:
        texts = [focal_card(brief.references[0]), *(self.served(brief, reply) for reply in replies)]
        # Equal texts must tie, and a score varies a little with its place in a batch.
        distinct = list(dict.fromkeys(texts))
        scores = dict(zip(distinct, brief.audience.score(self.encode(distinct)).tolist(), strict=True))
        return [
            Outcome(scores[text], scores[text] > scores[texts[0]], self._is_faithful(brief, reply))
            for text, reply in zip(texts[1:], replies, strict=True)
        ]

    def _is_faithful(self, brief: Brief, reply: Reply) -> bool:
        """A reply that names no sentence rests on no source."""
        return bool(brief.read(reply)) and all(
            check(wording, [text], self.entailment, self.settings.multilingual).supported
            for text, wording in claims(brief, reply)
        )
