"""The ways in which one story may be told, and the ranker's order of them for an audience."""

from collections.abc import Collection, Sequence
from itertools import combinations

from newsweave.config.durations import DAY
from newsweave.fusion.generator.audience import Audience
from newsweave.fusion.headlines.form import flaw
from newsweave.fusion.plan import Plan, plan
from newsweave.fusion.titles import narrative_headline
from newsweave.nlp.figures import numbers
from newsweave.nlp.words import content_stems, share_found
from newsweave.storage.entries import Entry
from newsweave.storage.vectors import Encode

MAX_HEADLINES = 6
MAX_SENTENCES = 8
CHOSEN = 2
# Outweighs a sentence's value, but not what must be told.
CHOICE_WEIGHT = 1.0
# Of the words of another source's title, the share that the narrative under it must have.
MIN_TOLD = 0.5


def card(title: str, sentences: Sequence[str]) -> str:
    """The text that a ranker scores."""
    return f"{title}. {' '.join(sentences)}"


class Tellings:
    """Every telling opens with the focal article's lead."""

    def __init__(self, references: Sequence[Entry]) -> None:
        self._references = references
        self.usual = plan(references)
        self.own_title, _ = narrative_headline(self.usual)

    def picks(self, chosen: Collection[str]) -> Plan:
        """The chosen sentences, as far as the plan allows."""
        if not chosen:
            return self.usual
        emphasis = {
            passage.text: CHOICE_WEIGHT if passage.text in chosen else -CHOICE_WEIGHT
            for entry in self._references
            for passage in entry.passages
        }
        return plan(self._references, emphasis=emphasis)

    def title(self, wanted: str, picks: Plan) -> str:
        """The wanted title, if the sentences tell what it promises."""
        told = content_stems(" ".join(pick.text for pick in picks.facts), picks.focal.language)
        return (
            wanted
            if share_found(content_stems(wanted, picks.focal.language), told) >= MIN_TOLD
            else self.own_title
        )

    def ranked(
        self, sources: Sequence[Entry], audience: Audience, encode: Encode
    ) -> tuple[list[str], list[str]]:
        """The titles and the sentences of `sources`, each in the order of the best narrative that has it."""
        titles = self._titles(sources)
        texts = list(dict.fromkeys(passage.text for entry in sources for passage in entry.passages))
        if len(texts) > MAX_SENTENCES:
            texts = [texts[at] for at in sorted((-audience.score(encode(texts))).argsort()[:MAX_SENTENCES])]
        ways: dict[str, tuple[str, tuple[str, ...]]] = {}
        for chosen in combinations(texts, min(CHOSEN, len(texts))):
            picks = self.picks(chosen)
            for title in dict.fromkeys(self.title(each, picks) for each in titles):
                ways.setdefault(card(title, [pick.text for pick in picks.facts]), (title, chosen))
        scores = dict(zip(ways, audience.score(encode(list(ways))), strict=True))
        best = [ways[each] for each in sorted(ways, key=lambda each: -scores[each])]
        return (
            list(dict.fromkeys([*(title for title, _ in best), *titles])),
            list(dict.fromkeys([*(text for _, chosen in best for text in chosen), *texts])),
        )

    def _titles(self, sources: Sequence[Entry]) -> list[str]:
        """The focal article's own, and those of its day that are plain statements with no other figure."""
        focal = self.usual.focal
        figures = numbers(f"{self.own_title} {self.usual.facts[0].text}", focal.language)
        others = [
            title
            for entry in sources
            if (title := entry.article.title)
            and not flaw(title, focal.language)
            and entry.title
            and max(entry.title.teaser, entry.title.bare_claim) < 0.5
            if numbers(title, focal.language) <= figures
            if abs(entry.published_at - focal.published_at) < DAY
        ]
        return list(dict.fromkeys([self.own_title, *others]))[:MAX_HEADLINES]
