"""Scores a writer as it would be served."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from newsweave.config.settings import Settings
from newsweave.fusion.checking import Checker
from newsweave.fusion.headlines.choosing import Headliner
from newsweave.models.headlines.prompted import PromptedWriter
from newsweave.models.headlines.proposer import Assignment, Proposer, load_proposer
from newsweave.models.llm import load_llm
from newsweave.nlp.rouge import rouge
from newsweave.nlp.scripts import is_unspaced
from newsweave.registry.notes import note
from newsweave.registry.weights import Tensors
from newsweave.storage.vectors import Encode
from newsweave.trainer.headlines.archive import Pair
from newsweave.trainer.worklog import Worklog, remembered_checker

FIRST_WORDS = 14
FIRST_CHARACTERS = 24


def first_words(text: str) -> str:
    """The baseline, and what a rejected headline scores as."""
    return (
        text[:FIRST_CHARACTERS]
        if is_unspaced(text[:FIRST_CHARACTERS])
        else " ".join(text.split()[:FIRST_WORDS])
    )


@dataclass
class Remembered:
    """A proposer whose answers, and the CPU time that each took, are kept in a worklog under `name`."""

    name: str
    load: Callable[[], Proposer]
    worklog: Worklog

    def __post_init__(self) -> None:
        self.load = cache(self.load)

    def propose(self, assignments: Sequence[Assignment]) -> list[list[str]]:
        return [lines for lines, _ in self.timed(assignments)]

    def timed(self, assignments: Sequence[Assignment]) -> list[tuple[list[str], float]]:
        return self.worklog.map(self.name, self._propose, assignments)

    def _propose(self, batch: list[Assignment]) -> list[tuple[list[str], float]]:
        proposer, started = self.load(), time.process_time()
        proposed = proposer.propose(batch)
        return [(lines, (time.process_time() - started) / len(batch)) for lines in proposed]


@dataclass(frozen=True)
class Bench:
    settings: Settings
    encode: Encode
    worklog: Worklog

    @cached_property
    def checker(self) -> Checker:
        return remembered_checker(self.settings, self.worklog)

    def proposer(self, trained: Tensors | None) -> Remembered:
        base = self.settings.headline_model
        name = note(trained, "name") if trained else base
        return Remembered(name, lambda: load_proposer(trained, base, self.encode), self.worklog)

    def prompted(self) -> Remembered:
        name = self.settings.llm_model
        return Remembered(name, lambda: PromptedWriter(load_llm(self.settings), name), self.worklog)

    def served(self, proposer: Proposer, pairs: Sequence[Pair]) -> tuple[list[list[float]], list[str | None]]:
        """Each pair's ROUGE, and its headline if one passed. The writer sees no title."""
        headliner = Headliner(proposer, self.encode, self.checker)
        lines = headliner.write([Assignment(pair.text) for pair in pairs])
        scores = [
            rouge(pair.title, line or first_words(pair.text)) for pair, line in zip(pairs, lines, strict=True)
        ]
        return scores, lines
