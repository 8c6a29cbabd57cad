"""Whether short dated reports are fused with their follow-ups, and kept from their lookalikes.

`dated_pairs.csv` is a model-labelled sample of the pairs of `current-events` items that share a story.
A pair is the `same` event or a direct follow-up, `separate` events, or `unclear`, which is not scored.
`weight` is how many pairs it stands for. The coefficients are fitted on the samples of the year's two
halves. `held_out` was drawn from the remaining pairs and labelled afterwards.
"""

import csv
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from newsweave.fusion.references import reference_set
from newsweave.storage.entries import Entry
from newsweave.storage.members import MEMBERS_PER_STORY

FITTED_PARTS = ("first_half", "second_half")
PARTS = (*FITTED_PARTS, "held_out")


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


def fused_pairs(
    stories: Iterable[Sequence[Entry]], pairs: Sequence[Pair], analysed: Callable[[Entry], Entry]
) -> dict[str, float]:
    """The later report is focal, and its story is as it stood that day. Stories are newest first."""
    up_to = {entry.id: story[place:] for story in stories for place, entry in enumerate(story)}
    known = [pair for pair in pairs if pair.earlier in up_to and pair.later in up_to]
    weights: defaultdict[tuple[bool, bool], float] = defaultdict(float)
    fused = 0
    for pair in known:
        story = up_to[pair.later]
        # The other members of a story that lacks the earlier report cannot change the outcome.
        has_both = any(each.id == pair.earlier for each in story)
        story = list(map(analysed, story[:MEMBERS_PER_STORY] if has_both else story[:1]))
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
