"""The rankers that the benchmark compares, each trained if it needs to be."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from newsweave.evaluation.ranking.baselines import BASELINES
from newsweave.evaluation.ranking.dataset import CLICK_DELAY_SECONDS, Dataset
from newsweave.ranking.appeal import Coverage, appeal, recent_clicks
from newsweave.scoring.features import Evidence
from newsweave.scoring.log import Listing
from newsweave.scoring.model import BuiltIn, Model, Trained
from newsweave.storage.entries import Entry
from newsweave.storage.vectors import Vectors
from newsweave.trainer.ranker.examples import Corpus, Example
from newsweave.trainer.ranker.fitting import fit_ranker, latest_examples
from newsweave.trainer.ranker.tower_training import fit_tower, tower_scores
from newsweave.trainer.ranker.towers import Tower

log = logging.getLogger(__name__)
DEFAULT = "default"
LLM_THEMES = "gnr-dual-dual-llm"
NOTES = {
    DEFAULT: "dual-level model and live signals; what /v1/rank returns",
    "feed": "the default, tempered as in a feed",
    "untrained": "the built-in ranker",
    "popularity": "clicks, halving every hour",
    "click-rate": "smoothed click rate, halving every hour",
} | dict.fromkeys(BASELINES, "on our frozen text vectors")
MIN_TRAINING_LISTS = 50
Replayed = Sequence[tuple[Listing, Evidence]]
Contestant = Callable[[Replayed], Sequence[Vectors]]


@dataclass
class Field:
    """`llm_entries` are `entries` again, some with the LLM's themes."""

    dataset: Dataset
    entries: Mapping[str, Entry]
    llm_entries: Mapping[str, Entry]

    @cached_property
    def corpus(self) -> Corpus:
        return Corpus(self.entries)

    @cached_property
    def examples(self) -> list[Example]:
        """Only lists whose clicks were known before the test began."""
        known_by = min(each.time for each in self.dataset.test) - CLICK_DELAY_SECONDS
        earlier = [each for each in self.dataset.train if each.time < known_by]
        return latest_examples(self.dataset.log, self.entries, self.corpus, earlier)

    @cached_property
    def default(self) -> Model:
        if len(self.examples) < MIN_TRAINING_LISTS:
            log.warning("There is too little to learn from, so the default is the built-in ranker.")
            return BuiltIn()
        return Trained(fit_ranker(self.corpus, self.examples))

    def prepare(self, name: str) -> Contestant | None:
        """None for a baseline that has too little to learn from."""
        log.info("Preparing %s", name)
        if name in ("popularity", "click-rate"):
            feature = "clicks_1h" if name == "popularity" else "click_rate_1h"
            return lambda lists: [evidence[feature] for _, evidence in lists]
        if name in (DEFAULT, "untrained"):
            model = self.default if name == DEFAULT else BuiltIn()
            return lambda lists: [model.score(evidence) for _, evidence in lists]
        if name == "feed":
            return lambda lists: [self._as_in_a_feed(*each) for each in lists]
        if len(self.examples) < MIN_TRAINING_LISTS:
            return None
        if name == LLM_THEMES:
            return self._tower(BASELINES["gnr-dual-dual"], Corpus(self.llm_entries))
        return self._tower(BASELINES[name], self.corpus)

    def _tower(self, make: Callable[[int], Tower], corpus: Corpus) -> Contestant:
        tower = fit_tower(make, corpus, self.examples)
        return lambda lists: tower_scores(tower, corpus, [corpus.example(*each) for each in lists])

    def _as_in_a_feed(self, listing: Listing, evidence: Evidence) -> Vectors:
        """Each article stands as a story of its own."""
        clicks = recent_clicks(evidence.activity)
        coverage = Coverage(np.ones(len(clicks), np.intp), clicks, clicks.max())
        slate = appeal(listing.time, listing.time, evidence, coverage, self.default.score(evidence))
        return slate.scores.astype(np.float32)
