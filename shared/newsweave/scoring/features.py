"""The one place where features are computed. It is given only the past, so it can use nothing else."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from newsweave.scoring.activity import CHANCES, CLICKS, HALF_LIVES, IMPRESSIONS, Activity, Reading
from newsweave.scoring.affinity import AFFINITIES, affinities
from newsweave.scoring.crowd import Crowd
from newsweave.scoring.past import SESSION_SECONDS, Past
from newsweave.scoring.taste import Taste
from newsweave.storage.entries import Entry
from newsweave.storage.vectors import Vectors

FEATURES = [
    *(f"{name}_{span}" for name in ("clicks", "impressions", "click_rate", "lift") for span in HALF_LIVES),
    *("since_any_click", "usual_list_length", "age", "title_length", "text_length", "typical_of_list"),
    *AFFINITIES,
    *("read", "since_read", "times_shown", "shown_lately", "in_last_list", "since_shown", "chances_had"),
    *("new_since_visit", "clicks_since_published", "lists_since_published", "newer_than_last_click"),
    *("list_length", "history_length", "since_last_list", "since_last_click", "traffic"),
]
COLUMN = {name: column for column, name in enumerate(FEATURES)}
MINUTE, HOUR = 60, 3_600
# Anything further back counts as this long ago.
LONG_AGO = 72 * HOUR
OLDEST = 30 * 24 * HOUR
Columns = dict[str, ArrayLike]


@dataclass(frozen=True)
class Evidence:
    """What a model is given: a row of features and two vectors for each article, and the reader."""

    features: NDArray[np.float32]
    semantic: Vectors
    theme: Vectors
    published: NDArray[np.float64]
    past: Past
    activity: Reading

    def __getitem__(self, feature: str) -> NDArray[np.float32]:
        return self.features[:, COLUMN[feature]]


def gather_evidence(
    now: float,
    activity: Activity,
    crowd: Crowd,
    past: Past,
    article_ids: Sequence[str],
    known: Mapping[str, Entry],
) -> Evidence:
    """For at least one article. One that is not `known` has only its counts and this reader's exposure."""
    entries = [known.get(each) for each in article_ids]
    semantic, theme = _vectors(entries, [*past.clicked, *past.offered], past.taste)
    published = np.array([entry.published_at if entry else now - LONG_AGO for entry in entries])
    reading = activity.read(article_ids, now)
    columns = (
        _live_signals(reading)
        | _article(now, entries, published, semantic)
        | affinities(now, past, crowd, entries, semantic, theme)
        | _exposure(now, past, article_ids)
        | _visits(now, past, published)
    )
    features = np.zeros((len(FEATURES), len(entries)), np.float32)
    for name, values in columns.items():
        features[COLUMN[name]] = values
    return Evidence(features.T, semantic, theme, published, past, reading)


def _vectors(
    entries: Sequence[Entry | None], others: Sequence[Entry], taste: Taste | None
) -> tuple[Vectors, Vectors]:
    some = next(filter(None, [*entries, *others]), None) or taste
    blank = np.zeros(len(some.semantic) if some else 0, np.float32)
    return (
        np.array([entry.semantic if entry else blank for entry in entries]),
        np.array([entry.theme if entry else blank for entry in entries]),
    )


def _live_signals(reading: Reading) -> Columns:
    clicks, impressions, chances = reading.counts.transpose(1, 2, 0)
    day = reading.totals[:, -1]
    # Rates are set against the whole site's, and shrink towards it while an article has few impressions.
    signals = {
        "clicks": np.log(clicks + 0.1),
        "impressions": np.log(impressions + 0.3),
        "click_rate": np.log((clicks + 1) / (impressions * (day[CLICKS] + 1) / (day[IMPRESSIONS] + 15) + 1)),
        "lift": np.log((clicks + 1) / (chances * (day[CLICKS] + 1) / (day[CHANCES] + 1) + 1)),
    }
    columns: Columns = {
        f"{name}_{span}": row
        for name, rows in signals.items()
        for span, row in zip(HALF_LIVES, rows, strict=True)
    }
    return columns | {
        "since_any_click": _elapsed(reading.minutes_since_click * MINUTE),
        "usual_list_length": np.log((impressions[-2] + 1) / (chances[-2] + 0.1)),
        "traffic": np.log1p(reading.totals[IMPRESSIONS, 1]),
    }


def _article(
    now: float, entries: Sequence[Entry | None], published: NDArray[np.float64], semantic: Vectors
) -> Columns:
    articles = [entry and entry.article for entry in entries]
    return {
        "age": np.log1p(np.clip(now - published, 0, OLDEST) / MINUTE),
        "title_length": np.log1p([len(each.title) if each else 0 for each in articles]),
        "text_length": np.log1p([len(each.abstract) + len(each.body) if each else 0 for each in articles]),
        "typical_of_list": semantic @ semantic.mean(axis=0),
        "list_length": np.log(len(entries)),
    }


def _exposure(now: float, past: Past, article_ids: Sequence[str]) -> Columns:
    lists = [frozenset(act.article_ids) for act in past.shown]
    places = {each: place for place, each in enumerate(article_ids)}
    shown = np.zeros((len(lists), len(article_ids)))
    for row, listed in zip(shown, lists, strict=True):
        for each in listed.intersection(places):
            row[places[each]] = 1
    shown = shown[:, [places[each] for each in article_ids]]
    ages = np.maximum(now - np.array([act.time for act in past.shown]), 0)
    read_at = np.array([past.click_times.get(each, -np.inf) for each in article_ids])
    return {
        "read": np.isfinite(read_at),
        "since_read": _elapsed(now - read_at),
        "times_shown": np.log1p(shown.sum(axis=0)),
        "shown_lately": np.log1p(0.5 ** (ages / (10 * MINUTE)) @ shown),
        "in_last_list": shown[:1].sum(axis=0),
        "since_shown": _elapsed(np.where(shown, ages[:, None], LONG_AGO).min(axis=0, initial=LONG_AGO)),
        "chances_had": np.array([1 / max(len(listed), 1) for listed in lists]) @ shown,
    }


def _visits(now: float, past: Past, published: NDArray[np.float64]) -> Columns:
    clicks = np.sort(np.fromiter(past.click_times.values(), np.float64))
    lists = np.sort([act.time for act in past.shown])
    both = np.concatenate([clicks, lists])
    return {
        "new_since_visit": published > both[both < now - SESSION_SECONDS].max(initial=0),
        "clicks_since_published": np.log1p(len(clicks) - clicks.searchsorted(published, "right")),
        "lists_since_published": np.log1p(len(lists) - lists.searchsorted(published, "right")),
        "newer_than_last_click": np.tanh((published - past.clicked[0].published_at) / (2 * HOUR))
        if past.clicked
        else 0,
        "history_length": np.log1p(len(clicks)),
        "since_last_list": _elapsed(now - lists.max(initial=-np.inf)),
        "since_last_click": _elapsed(now - clicks.max(initial=-np.inf)),
    }


def _elapsed(seconds: ArrayLike) -> NDArray[np.float64]:
    scaled: NDArray[np.float64] = np.log1p(np.minimum(np.maximum(seconds, 0), LONG_AGO) / 10)
    return scaled
