"""How well articles fall into stories, and whether fused sources report one event."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from statistics import fmean, harmonic_mean

from newsweave.evaluation.stories.datasets import Labelled
from newsweave.fusion.references import reference_set
from newsweave.storage.entries import Entry


def b_cubed(
    truth: Mapping[str, str], found: Mapping[str, str], among: Collection[str] | None = None
) -> dict[str, float]:
    both = Counter((truth[each], found[each]) for each in truth)
    true_size, found_size = Counter(truth.values()), Counter(found.values())
    scored = truth if among is None else among
    precision = fmean(both[truth[each], found[each]] / found_size[found[each]] for each in scored)
    recall = fmean(both[truth[each], found[each]] / true_size[truth[each]] for each in scored)
    return {"precision": precision, "recall": recall, "f1": harmonic_mean([precision, recall])}


def fused_sources(
    data: Labelled, groups: Iterable[Sequence[Entry]], analysed: Callable[[Entry], Entry]
) -> dict[str, float]:
    """Each article in turn is focal, and its group is on offer."""
    verdicts = [
        [data.story[source.id] == data.story[focal.id] for source in reference_set(focal, group)[1:]]
        for group in ([*map(analysed, each)] for each in groups)
        for focal in group
    ]
    sources = [right for each in verdicts for right in each]
    return {"same_event": fmean(sources or [1]), "with_a_source": fmean(map(bool, verdicts))}


def by_topic(data: Labelled) -> list[list[Entry]]:
    topics: dict[str, list[Entry]] = {}
    for entry in data.entries:
        topics.setdefault(data.topic[entry.id], []).append(entry)
    return list(topics.values())
