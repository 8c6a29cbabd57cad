"""The one place where features are computed. It is given only the past, so it can use nothing else."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import repeat
from math import log, log1p

import numpy as np
from numpy.typing import ArrayLike, NDArray

from newsweave.config.durations import HOUR
from newsweave.scoring.activity import CHANCES, CLICKS, IMPRESSIONS, SPANS, Activity, Tally
from newsweave.scoring.affinity import AFFINITIES, Columns, affinities, likeness_to_offers
from newsweave.scoring.crowd import Crowd
from newsweave.scoring.past import SESSION_SECONDS, Past
from newsweave.storage.roster import BLANK, Roster
from newsweave.storage.sheet import Sheet

_FADING = [f"{name}_{span}" for name in ("clicks", "impressions", "click_rate", "lift") for span in SPANS]
FEATURES = [
    *_FADING,
    *("since_any_click", "usual_list_length", "age", "title_length", "text_length", "typical_of_list"),
    *AFFINITIES,
    *("read", "since_read", "times_shown", "shown_lately", "in_last_list", "since_shown", "chances_had"),
    *("new_since_visit", "clicks_since_published", "lists_since_published", "newer_than_last_click"),
    *("list_length", "history_length", "since_last_list", "since_last_click", "traffic"),
]
COLUMN = {name: column for column, name in enumerate(FEATURES)}
MINUTE = 60
# Anything further back counts as this long ago.
LONG_AGO = 72 * HOUR
OLDEST = 30 * 24 * HOUR


@dataclass(frozen=True)
class Evidence:
    """What a model is given: a row of features and two vectors for each article, and the reader."""

    features: NDArray[np.float32]
    sheet: Sheet
    published: NDArray[np.float64]
    past: Past
    activity: Tally

    def __getitem__(self, feature: str) -> NDArray[np.float32]:
        return self.features[:, COLUMN[feature]]


def gather_evidence(
    now: float,
    activity: Activity,
    crowd: Crowd,
    past: Past,
    article_ids: Sequence[str],
    roster: Roster,
    *,
    in_full: bool = True,
) -> Evidence:
    """For at least one article. One that is not in the roster has only its counts and its exposure.

    Unless `in_full`, the groups of features that only a trained model reads are left at zero.
    """
    rows = roster.rows(article_ids)
    sheet, tally = roster.sheet(rows), activity.read(article_ids, now)
    published = np.where(rows == BLANK, now - LONG_AGO, sheet.facts["published"])
    features = np.zeros((len(FEATURES), len(rows)), np.float32)
    features[: len(_FADING)] = _fading_signals(tally)
    groups: list[Columns] = [
        {"age": np.log1p((now - published).clip(0, OLDEST) / MINUTE)},
        affinities(now, past, crowd, sheet),
        _reads(now, past, article_ids),
        _exposure(now, past, article_ids),
    ]
    if in_full:
        groups += _live_signals(tally), _form(sheet), _visits(now, past, published)
        groups.append(likeness_to_offers(past, roster, sheet))
    for columns in groups:
        for name, values in columns.items():
            features[COLUMN[name]] = values
    return Evidence(features.T, sheet, published, past, tally)


def _fading_signals(tally: Tally) -> NDArray[np.float64]:
    """A row for each of `_FADING`."""
    clicks, impressions, chances = np.ascontiguousarray(tally.counts.transpose(1, 2, 0))
    day = tally.totals[:, -1].tolist()
    # Rates are set against the whole site's, and shrink towards it while an article has few impressions.
    click_rate = (clicks + 1) / (impressions * ((day[CLICKS] + 1) / (day[IMPRESSIONS] + 15)) + 1)
    lift = (clicks + 1) / (chances * ((day[CLICKS] + 1) / (day[CHANCES] + 1)) + 1)
    signals: NDArray[np.float64] = np.log(np.concatenate([clicks + 0.1, impressions + 0.3, click_rate, lift]))
    return signals


def _live_signals(tally: Tally) -> Columns:
    hours = tally.counts[:, :, SPANS["4h"]]
    return {
        "since_any_click": _elapsed(tally.minutes_since_click * MINUTE),
        "usual_list_length": np.log((hours[:, IMPRESSIONS] + 1) / (hours[:, CHANCES] + 0.1)),
        "traffic": log1p(tally.totals[IMPRESSIONS, SPANS["15m"]]),
    }


def _form(sheet: Sheet) -> Columns:
    return {
        "title_length": np.log1p(sheet.facts["title_length"]),
        "text_length": np.log1p(sheet.facts["text_length"]),
        "typical_of_list": sheet.semantic
        @ (np.full(sheet.size, 1 / sheet.size, np.float32) @ sheet.semantic),
        "list_length": log(sheet.size),
    }


def _reads(now: float, past: Past, article_ids: Sequence[str]) -> Columns:
    if past.click_times.keys().isdisjoint(article_ids):
        return {"since_read": _NEVER}
    read_at = np.fromiter(map(past.click_times.get, article_ids, repeat(-np.inf)), np.float64)
    return {"read": np.isfinite(read_at), "since_read": _elapsed(now - read_at)}


def _exposure(now: float, past: Past, article_ids: Sequence[str]) -> Columns:
    asked = set(article_ids)
    met = [
        (place, ids, common)
        for place, (_, ids) in enumerate(past.shown)
        if (common := asked.intersection(ids))
    ]
    if not met:
        return {"since_shown": _NEVER}
    places = {each: place for place, each in enumerate(article_ids)}
    shown = np.zeros((len(met), len(article_ids)))
    shown.put(
        [row * len(article_ids) + places[each] for row, (*_, common) in enumerate(met) for each in common], 1
    )
    if len(places) < len(article_ids):
        shown = shown[:, [places[each] for each in article_ids]]
    ages = np.array([max(now - past.shown[place][0], 0) for place, *_ in met])
    return {
        "times_shown": np.log1p(shown.sum(axis=0)),
        "shown_lately": np.log1p(np.exp2(ages / (-10 * MINUTE)) @ shown),
        "in_last_list": shown[0] if met[0][0] == 0 else 0,
        "since_shown": _elapsed(np.where(shown, ages[:, None], LONG_AGO).min(axis=0)),
        "chances_had": np.array([1 / len(set(ids)) for _, ids, _ in met]) @ shown,
    }


def _visits(now: float, past: Past, published: NDArray[np.float64]) -> Columns:
    clicks, lists = sorted(past.click_times.values()), sorted(time for time, _ in past.shown)
    visit = max((time for time in (*clicks, *lists) if time < now - SESSION_SECONDS), default=0)
    last_read = past.clicked[0].published_at if past.clicked else published
    return {
        "new_since_visit": published > visit,
        "clicks_since_published": np.log1p(len(clicks) - np.array(clicks).searchsorted(published, "right")),
        "lists_since_published": np.log1p(len(lists) - np.array(lists).searchsorted(published, "right")),
        "newer_than_last_click": np.tanh((published - last_read) / (2 * HOUR)),
        "history_length": log1p(len(clicks)),
        "since_last_list": _elapsed(now - lists[-1]) if lists else _NEVER,
        "since_last_click": _elapsed(now - clicks[-1]) if clicks else _NEVER,
    }


def _elapsed(seconds: ArrayLike) -> NDArray[np.float64]:
    scaled: NDArray[np.float64] = np.log1p(np.minimum(np.maximum(seconds, 0), LONG_AGO) / 10)
    return scaled


_NEVER = _elapsed(LONG_AGO)
