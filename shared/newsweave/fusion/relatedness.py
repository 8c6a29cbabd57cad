"""How likely two analysed reports are to tell of one event, or the later one to follow the earlier up.

This is stricter than sharing a story. Two regressions ask whether they are about one matter, and whether
they are of one occasion: another night's raid reads as much alike as a rising toll does.
"""

from collections.abc import Iterable
from itertools import takewhile
from math import log1p, sqrt
from pathlib import Path
from weakref import WeakKeyDictionary

from newsweave.config.durations import DAY
from newsweave.fusion.facts import disputes
from newsweave.fusion.focal import SAME_MOMENT
from newsweave.fusion.outline import Mention, Outline
from newsweave.fusion.regression import Features, Regression
from newsweave.storage.entries import Entry

ONE_MATTER = Regression(Path(__file__).with_name("one_matter.json"))
ONE_OCCASION = Regression(Path(__file__).with_name("one_occasion.json"))
# Two nights' reports may be somewhat less than a day apart.
ANOTHER_DAY = 0.75 * DAY
BRIEF_SENTENCES = 4
START_WORDS = 3
PERSONAL_SEQUEL = 0.5
# Kinds of event that come in series.
ROUTINE = ("warfare", "accident", "contest", "talks", "decree", "handover")
# Every town has a fire service, and every country a supreme court. A name of one thing has a rarer word.
TELLING = 0.6

_outlines: WeakKeyDictionary[Entry, Outline] = WeakKeyDictionary()


def relatedness(first: Entry, second: Entry) -> float:
    if not (has_outline(first) and has_outline(second)):
        return 0.0
    features = pair_features(first, second)
    if is_ruled_out(features):
        return 0.0
    chance = ONE_MATTER.chance(features) * (ONE_OCCASION.chance(features) if may_recur(features) else 1)
    return max(chance, PERSONAL_SEQUEL) if _is_personal_sequel(features) else chance


def _is_personal_sequel(features: Features) -> bool:
    """Someone unknown is seldom in the news for two matters, and it wrongs them to miss their acquittal."""
    is_other = features["briefs"] or features["own_person"] or features["own_place"]
    return bool(features["unknown_person"] and features["is_later"] and not is_other)


def is_ruled_out(features: Features) -> bool:
    """Twin events may be told in the very same words. One storm strikes many places, but it has a name."""
    is_elsewhere = features["set_apart"] and not features["shared_subject"]
    return bool(is_elsewhere or features["no_shared_name"] or features["only_act_shared"])


def may_recur(features: Features) -> bool:
    """Titled reports of one day are mostly several outlets' accounts of one thing."""
    return bool(features["briefs"] or not features["same_day"])


def has_outline(entry: Entry) -> bool:
    return bool(entry.title or entry.passages)


def outline(entry: Entry) -> Outline:
    if entry not in _outlines:
        _outlines[entry] = Outline(entry.title, entry.passages)
    return _outlines[entry]


def pair_features(first: Entry, second: Entry) -> Features:
    """Without dates, the one that looks back is taken for the later."""
    earlier, later = sorted((first, second), key=lambda each: (each.published_at, outline(each).looks_back))
    old, new = outline(earlier), outline(later)
    gap = later.published_at - earlier.published_at if earlier.published_at else 0
    days, same_day = log1p(gap / DAY), float(gap < ANOTHER_DAY)
    warfare = min(old.kinds["warfare"], new.kinds["warfare"])
    briefs = float(
        bool(earlier.published_at)
        and not (first.title or second.title)
        and max(len(first.passages), len(second.passages)) <= BRIEF_SENTENCES
    )
    return {
        "bias": 1,
        "days": days,
        "briefs_days_apart": briefs * days,
        "same_day": same_day,
        "briefs": briefs,
        **_wording(old, new),
        **_names(old, new),
        "is_later": float(gap >= SAME_MOMENT),
        **_figures(old, new),
        "same_weekday": float(bool(old.weekdays & new.weekdays)),
        "other_weekday": same_day * bool(old.weekdays and new.weekdays and not old.weekdays & new.weekdays),
        "looks_back": new.looks_back,
        "was_provisional": old.provisional,
        "answers": new.answers,
        **{f"{kind}_in_both": min(old.kinds[kind], new.kinds[kind]) for kind in ROUTINE},
        "warfare_days_apart": warfare * days,
        **{f"{kind}_in_either": max(chance, new.kinds[kind]) for kind, chance in old.kinds.items()},
        "aftermath": new.kinds["aftermath"],
    }


def _wording(old: Outline, new: Outline) -> dict[str, float]:
    names, shared = old.name_stems | new.name_stems, old.rarity.keys() & new.rarity.keys()
    sizes = [_weight(each, each.rarity) for each in (old, new)]
    start = list(takewhile(lambda each: old.order[each] == new.order.get(each), old.order))
    # "The president signs an order that..." twice over, with nothing else in common.
    is_same_act = (
        len(start) >= START_WORDS
        and start[-1] not in names
        and len(start) == len(shared) < min(len(old.order), len(new.order))
    )
    return {
        "cosine": float(old.vector @ new.vector),
        "best_cosine": float((old.vectors @ new.vectors.T).max()),
        "shared_words": sqrt(_weight(old, shared) / (sqrt(sizes[0] * sizes[1]) or 1)),
        "shared_plain_words": log1p(_weight(old, shared - names)),
        "rarest_plain_word": max((old.rarity[each] for each in shared - names), default=0),
        # The same thing happening again is told in the same order.
        "reordered": log1p(
            sum(abs(old.order[each] - new.order[each]) for each in shared) / (len(shared) or 1)
        ),
        "only_act_shared": float(is_same_act),
    }


def _names(old: Outline, new: Outline) -> dict[str, float]:
    both = [name for one, other in ((old, new), (new, old)) for name in one.names if other.mentions(name)]
    stems = {each for name in both for each in name.stems} & old.rarity.keys() & new.rarity.keys()
    own = [
        [name for name in one.opening_names if not other.mentions(name)]
        for one, other in ((old, new), (new, old))
    ]
    features = {
        "shared_names": log1p(_weight(old, stems)),
        "shared_rare_names": log1p(sum(old.rarity[each] >= TELLING for each in stems)),
        "shared_subject": float(any(map(_is_subject, both))),
        "unknown_person": float(any(name.kind == "person" and name.rarity == 1 for name in both)),
        "shared_event_name": float(any(name.kind == "other" for name in both)),
        "no_shared_name": float(bool(old.names and new.names and not both)),
        "no_new_name": float(bool(both) and not own[1]),
        "own_names": log1p(min(map(len, own))),
        "set_apart": float(old.site in own[0] and new.site in own[1]),
    }
    for kind in ("person", "place"):
        weights = [sum(name.rarity for name in names if name.kind == kind) for names in own]
        features[f"own_{kind}"], features[f"new_{kind}"] = log1p(min(weights)), log1p(weights[1])
    return features


def _figures(old: Outline, new: Outline) -> dict[str, float]:
    return {
        "shared_figures": log1p(len(old.numbers & new.numbers)),
        "new_figure": float(bool(new.numbers - old.numbers)),
        "lower_figure": float(bool(old.numbers and new.numbers) and max(new.numbers) < max(old.numbers)),
        "disputed_figure": float(any(disputes(one, other) for one in old.lead for other in new.lead)),
    }


def _is_subject(name: Mention) -> bool:
    return name.kind == "person" or (name.kind != "place" and name.rarity >= TELLING)


def _weight(report: Outline, stems: Iterable[str]) -> float:
    return sum(report.rarity[each] ** 2 for each in stems)
