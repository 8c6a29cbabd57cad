"""The judges of the evaluation, which gave no reward in training."""

from collections.abc import Sequence
from dataclasses import replace

from newsweave.evaluation.generator.cases import Population
from newsweave.fusion.checking import Entailment
from newsweave.scoring.dual_level import DualLevelScorer
from newsweave.scoring.log import History, Listing, Log
from newsweave.scoring.replay import replay
from newsweave.scoring.taste import Taste
from newsweave.storage.entries import Entry
from newsweave.trainer.ranker.examples import Corpus
from newsweave.trainer.ranker.fitting import latest_examples
from newsweave.trainer.ranker.tower_training import fit_tower
from newsweave.trainer.ranker.towers import DualLevel

ENTAILED = 0.5


class WinJudge:
    """GNR's dual-level ranker, trained on the clicks of readers who are in no example and no case."""

    def __init__(self, population: Population) -> None:
        listings, entries = population.for_judge, population.entries
        corpus = Corpus(entries)
        tower = fit_tower(
            DualLevel, corpus, latest_examples(Log(listings=listings), entries, corpus, listings)
        )
        self._scorer = DualLevelScorer(
            {name: each.cpu().numpy() for name, each in tower.state_dict().items()}
        )
        self._encode = population.encode

    def prefers(self, taste: Taste, focal: Entry, text: str, other: str) -> bool:
        """A tie is no win."""
        if text == other:
            return False
        vectors = self._encode([text, other])
        shown = {f"card {n}": replace(focal, semantic=each, theme=each) for n, each in enumerate(vectors)}
        clicked = {each.id: each for each in reversed(taste.origins) if isinstance(each, Entry)}
        history = History(list(clicked), range(len(clicked)))
        listing = Listing(0, len(clicked), "reader", list(shown), (), history)
        [(_, evidence)] = replay(Log(listings=[listing]), clicked | shown, [listing])
        scores = self._scorer.score(evidence)
        return bool(scores[0] > scores[1])


def is_consistent(claims: Sequence[tuple[str, str]], judge: Entailment) -> bool:
    """Whether every reworded sentence follows from its source. One kept as it stands needs no judge."""
    return all(score >= ENTAILED for score in judge(claims))
