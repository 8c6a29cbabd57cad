"""Pairs each story with a reader who would be shown it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from newsweave.cli.lines import article_from
from newsweave.cli.stories import Models
from newsweave.config.errors import SetupError
from newsweave.config.settings import Settings
from newsweave.evaluation.ranking.layouts import read_dataset
from newsweave.evaluation.ranking.vectors import CachedEncoder, embed_all
from newsweave.evaluation.stories.datasets import members, records
from newsweave.fusion.generator.audience import Audience
from newsweave.fusion.generator.brief import Brief, brief_for
from newsweave.fusion.references import reference_set
from newsweave.fusion.writing import is_worth_writing
from newsweave.relations.offline import embed
from newsweave.scoring.dual_level import DualLevelScorer
from newsweave.scoring.log import Listing, Log
from newsweave.scoring.taste import taste_of
from newsweave.storage.entries import Entry
from newsweave.storage.readers import RECENT_CLICKS, Reader
from newsweave.storage.vectors import Vectors
from newsweave.trainer.generator.teachers import Edition
from newsweave.trainer.ranker.examples import Corpus
from newsweave.trainer.ranker.fitting import latest_examples
from newsweave.trainer.ranker.tower_training import fit_tower
from newsweave.trainer.ranker.towers import DualLevel

MIN_CLICKS = 5


@dataclass(frozen=True)
class Case:
    """The first article of `story` is focal."""

    story: list[Entry]
    brief: Brief
    edition: Edition | None


class Population:
    """MIND's readers in three parts that share nobody: for the generator, for its judge, and for the test."""

    def __init__(self, folder: Path, settings: Settings, cache: Path) -> None:
        dataset = read_dataset(folder)
        self.settings = settings
        self._models = Models(settings)
        self._encoder = CachedEncoder(settings.encoder_model, cache)
        self.entries = embed_all(self._encoder, dataset.articles)
        readers = sorted({each.reader_id for each in dataset.train})
        known, judges = set(readers), set(readers[::2])
        self.for_judge = [each for each in dataset.train if each.reader_id in judges]
        self.for_training = [each for each in dataset.train if each.reader_id not in judges]
        self.for_test = [each for each in dataset.test if each.reader_id not in known]

    def encode(self, texts: Sequence[str]) -> Vectors:
        return np.array(self._encoder.encode(texts))

    def ranker(self, listings: Sequence[Listing]) -> DualLevelScorer:
        """GNR's dual-level model, trained on these lists alone."""
        corpus = Corpus(self.entries)
        if not (examples := latest_examples(Log(listings=listings), self.entries, corpus, listings)):
            raise SetupError("The readers' training part has too few lists with a click to learn from.")
        weights = fit_tower(DualLevel, corpus, examples).state_dict()
        return DualLevelScorer({name: each.cpu().numpy() for name, each in weights.items()})

    def clicked(self, listing: Listing) -> list[Entry]:
        """Newest first."""
        ids = listing.history.article_ids[::-1] if listing.history else ()
        return [self.entries[each] for each in ids if each in self.entries][:RECENT_CLICKS]

    def cases(self, stories: Path, listings: Sequence[Listing], limit: int) -> list[Case]:
        if not (found := list(islice(self._cases(stories, listings), limit))):
            raise SetupError(
                f"{stories} has no story with two sources to fuse, or no reader has {MIN_CLICKS} past clicks."
            )
        return found

    def _cases(self, stories: Path, listings: Sequence[Listing]) -> Iterator[Case]:
        """Each story takes the reader whom it suits best, of those still free."""
        histories = {each.reader_id: self.clicked(each) for each in listings}.values()
        known = (taste_of(Reader({}, {}), clicked) for clicked in histories if len(clicked) >= MIN_CLICKS)
        tastes = [taste for taste in known if taste]
        vectors = np.array([taste.mean for taste in tastes])
        taken, reward = np.zeros(len(tastes), bool), self.ranker(self.for_training)
        for number, record in enumerate(records(stories)):
            try:
                story = embed([article_from(each) for each in members(record, str(number))], self.encode)
            except (KeyError, TypeError, AttributeError, ValueError):
                raise SetupError(
                    f"{stories}, story {number + 1}: `articles` must be a list of articles"
                ) from None
            if taken.all() or len(story) < 2:
                continue
            story = list(map(self._models.analysed, story))
            reader = int(np.where(taken, -np.inf, vectors @ sum(each.semantic for each in story)).argmax())
            references = reference_set(story[0], story, vectors[reader])
            if is_worth_writing(references, self.settings):
                taken[reader] = True
                brief = brief_for(references, Audience([tastes[reader]], reward), self.encode, self.settings)
                summary, title = (str(record.get(name) or "") for name in ("summary", "headline"))
                yield Case(story, brief, Edition(summary, title) if summary else None)
