"""GNR's experiments on the generator (5.6 to 5.9), with a shuffled reader as the control."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from newsweave.evaluation.generator.cases import Case, Population
from newsweave.evaluation.intervals import table
from newsweave.fusion.generator.audience import Audience
from newsweave.fusion.generator.brief import brief_for
from newsweave.models.llm import Reply
from newsweave.registry.notes import note
from newsweave.registry.weights import Tensors
from newsweave.scoring.dual_level import DualLevelScorer
from newsweave.storage.entries import Entry
from newsweave.trainer.generator.replies import replies_of
from newsweave.trainer.generator.rewards import Referee, focal_card
from newsweave.trainer.worklog import Worklog

COLUMNS = ["Win Rate", "For a shuffled reader", "Words"]
THRESHOLDS = (0.4, 0.6, 0.8)
SOURCES = (2, 3, 4, 5, 6)
Rows = list[list[float]]


@dataclass(frozen=True)
class Court:
    """`ranker` gave no reward in training."""

    referee: Referee
    ranker: DualLevelScorer
    worklog: Worklog

    @classmethod
    def of(cls, population: Population, worklog: Worklog) -> "Court":
        referee = Referee(population.encode, population.settings)
        return cls(referee, population.ranker(population.for_judge), worklog)

    def hear(self, cases: Sequence[Case], adapter: Tensors | None) -> Rows:
        briefs = [each.brief for each in cases]
        return self.rows(cases, replies_of(self.referee.settings, adapter, briefs, self.worklog))

    def rows(self, cases: Sequence[Case], replies: Sequence[Reply]) -> Rows:
        """Win Rate is of the chosen extracts and title."""
        rows: Rows = []
        for case, stranger, reply in zip(cases, _shuffled(cases), replies, strict=True):
            texts = self.referee.served(case.brief, reply), focal_card(case.story[0])
            wins = (self._prefers(each, *texts) for each in (case, stranger))
            rows.append([*(100 * each for each in wins), len(texts[0].split())])
        return rows

    def rebriefed(self, case: Case, references: Sequence[Entry], reader: Case) -> Case:
        """Written for the reader of `reader`, and still judged for the case's own."""
        brief = brief_for(references, reader.brief.audience, self.referee.encode, self.referee.settings)
        return replace(case, brief=replace(brief, audience=case.brief.audience))

    def _prefers(self, reader: Case, text: str, other: str) -> bool:
        """A tie is no win."""
        scores = Audience(reader.brief.audience.tastes, self.ranker).score(self.referee.encode([text, other]))
        return text != other and bool(scores[0] > scores[1])


def report(
    court: Court, cases: Sequence[Case], adapters: Sequence[Tensors | None], ablated: int
) -> Iterator[str]:
    """Markdown tables. The ablations use the last adapter."""
    rows = {
        "extractive": court.rows(cases, [Reply("", "", False) for _ in cases]),
        "ranker's choice": court.rows(
            cases, [Reply(each.brief.rankers_answer(), "", False) for each in cases]
        ),
    }
    names = [note(each, "name") if each else "base" for each in adapters]
    rows |= {name: court.hear(cases, each) for name, each in zip(names, adapters, strict=True)}
    last = np.array(rows[names[-1]])
    gains = {name: (last - each)[:, :2].tolist() for name, each in rows.items() if name != names[-1]}
    yield table(["Writer", *COLUMNS], rows)
    yield table([f"Gain of {names[-1]} over", *COLUMNS[:2]], gains)
    if ablated:
        variants = _ablations(court, cases, ablated)
        yield table(["Variant", *COLUMNS], {name: court.hear(some, adapters[-1]) for name, some in variants})


def _ablations(court: Court, cases: Sequence[Case], count: int) -> Iterator[tuple[str, list[Case]]]:
    """As in the paper, sources are drawn from all the test articles, by cosine with the focal one."""
    pool, some = [entry for case in cases for entry in case.story], cases[:count]
    vectors = np.array([entry.semantic for entry in pool])

    def nearest(case: Case, sources: int, threshold: float) -> Case:
        focal = case.story[0]
        cosines = vectors @ focal.semantic
        others = [
            pool[at] for at in np.argsort(-cosines) if cosines[at] >= threshold and pool[at] is not focal
        ]
        return court.rebriefed(case, [focal, *others[: sources - 1]], case)

    yield "personal", list(some)
    strangers = zip(some, _shuffled(cases), strict=False)
    yield (
        "written for another reader",
        [court.rebriefed(each, each.brief.references, other) for each, other in strangers],
    )
    for threshold in THRESHOLDS:
        related = (nearest(each, 4, threshold) for each in some)
        yield f"cosine {threshold} or more", [each for each in related if len(each.brief.references) > 1]
    for sources in SOURCES:
        yield f"{sources} sources", [nearest(each, sources, -1) for each in some]


def _shuffled(cases: Sequence[Case]) -> list[Case]:
    """Stories come in no order, so the next one's reader is a stranger."""
    return [*cases[1:], *cases[:1]]
