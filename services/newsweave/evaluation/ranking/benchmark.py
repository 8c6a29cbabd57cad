"""Scores the test lists with every contestant in one replay, and sums up."""

import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from newsweave.evaluation.ranking import metrics
from newsweave.evaluation.ranking.contestants import LLM_THEMES, NOTES, Contestant, Field, Replayed
from newsweave.scoring.accuracy import Estimate, bootstrap
from newsweave.scoring.log import Listing
from newsweave.scoring.replay import replay
from newsweave.storage.vectors import Vectors

log = logging.getLogger(__name__)
LISTS_AT_ONCE = 1_000
METRICS = metrics.ACCURACY + metrics.BREADTH
# What themes add is the first's AUC less the second's.
THEME_GAINS = {"quick": ("gnr-dual-dual", "gnr-sem-sem"), "llm": (LLM_THEMES, "gnr-sem-sem")}


@dataclass(frozen=True)
class Results:
    """`predictions` are the first contestant's. `measured` has a row for each of `readers`."""

    predictions: dict[Listing, Vectors]
    measured: dict[str, NDArray[np.float64]]
    readers: list[str]


def compete(field: Field, contestants: Mapping[str, Contestant], sentiments: Mapping[str, str]) -> Results:
    categories = {
        each: entry.article.category.partition("/")[0]
        for each, entry in field.entries.items()
        if entry.article.category
    }
    aspects = [metrics.Aspect(categories), metrics.Aspect(sentiments)]
    predictions: dict[Listing, Vectors] = {}
    rows, readers = defaultdict(list), []
    replayed = replay(field.dataset.log, field.entries, field.dataset.test)
    while lists := list(islice(replayed, LISTS_AT_ONCE)):
        log.info("Scoring: %d of %d lists", len(predictions) + len(lists), len(field.dataset.test))
        scores = {name: contestant(lists) for name, contestant in contestants.items()}
        predictions.update(zip((listing for listing, _ in lists), next(iter(scores.values())), strict=True))
        for name, measured in _measure(lists, scores, aspects).items():
            rows[name].append(100 * np.array(measured))
        readers += [listing.reader_id for listing, _ in lists if listing.is_telling]
    return Results(predictions, {name: np.concatenate(parts) for name, parts in rows.items()}, readers)


def _measure(
    lists: Replayed, scores: Mapping[str, Sequence[Vectors]], aspects: Sequence[metrics.Aspect]
) -> dict[str, list[list[float]]]:
    rows = defaultdict(list)
    for place, (listing, evidence) in enumerate(lists):
        if not listing.is_telling:
            continue
        labels = np.array(listing.labels)
        # Ties fall at random, since a file's order may give the answer away.
        lots = np.random.default_rng(place).random(len(labels))
        read = [aspect.shares(list(evidence.past.click_times)) for aspect in aspects]
        for name, each in scores.items():
            order = np.lexsort((lots, -each[place]))
            ranked = [listing.article_ids[at] for at in order[: max(metrics.CUTS)].tolist()]
            rows[name].append(
                metrics.accuracy(each[place], labels, order) + metrics.breadth(ranked, aspects, read)
            )
    return rows


def summary(results: Results) -> dict[str, Any]:
    """Every figure is a percentage, with its 95% interval. A gain is a paired difference in AUC."""
    measured = results.measured
    first = next(iter(measured), "")

    def gain(better: str, worse: str) -> dict[str, float] | None:
        return _rounded(bootstrap(measured[better][:, :1] - measured[worse][:, :1], results.readers)[0])

    def figures(values: NDArray[np.float64]) -> dict[str, Any]:
        estimates = zip(
            METRICS, bootstrap(values, results.readers), map(np.all, np.isnan(values).T), strict=True
        )
        return {name: None if is_absent else _rounded(each) for name, each, is_absent in estimates}

    return {
        "measured_lists": len(results.readers),
        "readers": len(set(results.readers)),
        "rankers": {
            name: {"note": NOTES.get(name, "as gnr-dual-dual, with the LLM's themes"), **figures(values)}
            for name, values in measured.items()
        },
        "gain_over": {name: gain(first, name) for name in measured if name != first},
        "theme_gains": {
            kind: gain(*pair) for kind, pair in THEME_GAINS.items() if measured.keys() >= set(pair)
        },
    }


def _rounded(estimate: Estimate) -> dict[str, float]:
    return {name: round(value, 2) for name, value in estimate._asdict().items()}
