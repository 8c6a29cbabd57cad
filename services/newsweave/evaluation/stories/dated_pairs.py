"""Whether short dated reports are fused with their follow-ups, and kept from their lookalikes.

`dated_pairs.csv` is a model-labelled sample of the pairs of `current-events` items that share a story.
A pair is the `same` event or a direct follow-up, `separate` events, or `unclear`, which is not scored.
`weight` is how many pairs it stands for. The coefficients are fitted on the samples of the year's two
halves. `held_out` was drawn from the remaining pairs and labelled afterwards.
"""

import csv
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from sklearn.linear_model import LogisticRegression

from newsweave.evaluation.stories.datasets import Record, labelled
from newsweave.fusion.recurrence import follow_up_features
from newsweave.fusion.references import reference_set
from newsweave.fusion.relatedness import relatedness
from newsweave.storage.entries import Entry
from newsweave.storage.vectors import Encode

FITTED_PARTS = ("first_half", "second_half")
PARTS = (*FITTED_PARTS, "held_out")
RETOLD_STORIES = 150
RETOLD_WEIGHT = 0.6


@dataclass(frozen=True)
class Pair:
    earlier: str
    later: str
    same: bool
    weight: float


def labelled_pairs(part: str) -> list[Pair]:
    with Path(__file__).with_suffix(".csv").open(newline="") as file:
        return [
            Pair(row["earlier"], row["later"], row["label"] == "same", float(row["weight"]))
            for row in csv.DictReader(file)
            if row["part"] == part and row["label"] != "unclear"
        ]


def fused_pairs(stories: Iterable[Sequence[Entry]], pairs: Sequence[Pair]) -> dict[str, float]:
    """The later report is focal, and its story is as it stood that day. Stories are newest first."""
    up_to = {entry.id: story[place:] for story in stories for place, entry in enumerate(story)}
    known = [pair for pair in pairs if pair.earlier in up_to and pair.later in up_to]
    weights: defaultdict[tuple[bool, bool], float] = defaultdict(float)
    fused = 0
    for pair in known:
        story = up_to[pair.later]
        is_fused = any(each.id == pair.earlier for each in reference_set(story[0], story))
        weights[pair.same, is_fused] += pair.weight
        fused += is_fused
    right = weights[True, True]
    return {
        "pairs": len(known),
        "fused": fused,
        "same_event": right / max(right + weights[False, True], 1),
        "follow_ups_fused": right / max(right + weights[True, False], 1),
    }


def fit_follow_ups(events: Sequence[Entry], clusters: Sequence[Record], encode: Encode) -> list[float]:
    """`current-events` never tells one thing twice, so two outlets' leads in `clusters` add such pairs."""
    by_id = {entry.id: entry for entry in events}
    pairs = [pair for part in FITTED_PARTS for pair in labelled_pairs(part)]
    examples = [(by_id[each.earlier], by_id[each.later], each.same, 1.0) for each in pairs]
    for cluster in clusters[:RETOLD_STORIES]:
        leads = [{"id": str(n), "text": each["lead"]} for n, each in enumerate(cluster["articles"][:2])]
        if all(each["text"].strip() for each in leads):
            first, second = labelled(leads, encode).entries
            if relatedness(first, second):
                examples.append((first, second, True, RETOLD_WEIGHT))
    model = LogisticRegression(C=5, solver="newton-cholesky").fit(
        [follow_up_features(first, second)[1:] for first, second, _, _ in examples],
        [same for _, _, same, _ in examples],
        [weight for *_, weight in examples],
    )
    return [round(float(each), 2) for each in (*model.intercept_, *model.coef_[0])]
