from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsweave.evaluation.ranking.dataset import logged
from newsweave.ranking.appeal import WEIGHTS
from newsweave.ranking.ranker import Ranker
from newsweave.scoring.activity import CLICKS, Activity
from newsweave.scoring.features import FEATURES
from newsweave.scoring.listings import Record, log_of
from newsweave.scoring.log import Listing
from newsweave.scoring.model import BUILT_IN_WEIGHTS
from newsweave.scoring.replay import replay
from newsweave.trainer.ranker.journal import load_articles_of, load_log
from tests.ranking.traffic import TITLES, traffic


def test_the_replay_computes_the_features_that_serving_does(sample):
    ranker, database, clock = Ranker(sample.context), sample.context.database, sample.clock
    events = traffic(clock.now - 3_000, 300, readers=8)
    # In pieces and partly late, so that the view of the counters has to follow changes to old and new rows.
    for piece in (events[:100], events[101:580], events[100:101], events[580:591], events[591:]):
        sample.post("/v1/events", piece)
        with database.transaction() as tx:
            ranker.catch_up(tx)
    with database.transaction() as tx:
        ids = [*TITLES, "unknown"]
        situation = ranker.situation(tx, "reader-1")
        for_built_in, served = situation.evidence(ids), replace(situation, model=None).evidence(ids)
        asked, log = Listing(0, tx.now, "reader-1", ids, ()), load_log(tx)
        entries = load_articles_of(tx, log)
    [(_, replayed)] = replay(replace(log, listings=[asked]), entries, [asked])
    for name in FEATURES:
        assert served[name] == pytest.approx(replayed[name], abs=1e-4), name
    assert served["times_shown"].any() and served["clicks_1h"].std() > 0
    for name in {*BUILT_IN_WEIGHTS, *WEIGHTS} & {*FEATURES}:
        assert for_built_in[name].tolist() == served[name].tolist(), name


@pytest.mark.parametrize(("gap", "is_visible"), [(0, False), (59, False), (61, True)])
def test_a_benchmarks_click_shows_a_minute_after_its_impression(gap, is_visible):
    first, second = Listing(1, 1e9, "ada", ["a", "b"], ["a"]), Listing(2, 1e9 + gap, "ada", ["a", "b"], [])
    [(_, evidence)] = replay(logged([second, first]), {}, [second])
    assert evidence["read"].tolist() == [is_visible, False]
    assert (evidence["clicks_1h"][0] > evidence["clicks_1h"][1]) == is_visible


@given(st.lists(st.tuples(st.sampled_from("abc"), st.integers(0, 4_000)), max_size=30))
def test_counts_fade_alike_in_whatever_order_they_arrive(clicks):
    activity, start = Activity(), 29_000_000
    for article_id, minute in clicks:
        activity.add([article_id], start + minute, (1, 0, 0))
    reading = activity.read("abc", 60 * (start + 4_000))
    expected = [sum(0.5 ** ((4_000 - at) / 1_440) for each, at in clicks if each == name) for name in "abc"]
    assert reading.counts[:, CLICKS, -1] == pytest.approx(expected)
    assert reading.totals == pytest.approx(reading.counts.sum(axis=0))
    assert np.isfinite(reading.counts).all()


@pytest.mark.parametrize(
    ("records", "expected"),
    [
        ([(0, "impression", None, "ab"), (5, "click", None, "b")], [(0, "ab", "b")]),
        ([(0, "impression", None, "ab"), (5_000, "click", None, "b")], [(0, "ab", "")]),
        (
            [(0, "impression", None, "a"), (1, "impression", None, "b"), (5, "click", None, "a")],
            [(0, "ab", "a")],
        ),
        ([(0, "feed", "r", "abc"), (5, "click", "r", "c")], [(0, "abc", "c")]),
        ([(0, "feed", "r", "abc"), (1, "impression", "r", "a"), (5, "click", "r", "b")], [(0, "ab", "b")]),
        ([(4, "click", "r", "b"), (9, "feed", "r", "ab")], [(4, "ab", "b")]),
        (
            [(0, "impression", None, "ab"), (9, "impression", None, "bc"), (12, "click", None, "b")],
            [(0, "ab", ""), (9, "bc", "b")],
        ),
    ],
)
def test_events_become_lists_with_their_answers(records, expected):
    log = log_of([Record(time, kind, "ada", request, tuple(ids)) for time, kind, request, ids in records], {})
    assert [
        (each.time, "".join(each.article_ids), "".join(each.clicked)) for each in log.listings
    ] == expected


@given(st.lists(st.tuples(st.sampled_from("abcdef"), st.integers(0, 4_000), st.booleans()), max_size=30))
def test_the_leaders_are_the_most_clicked_however_often_they_are_asked_for(clicks):
    activity, start = Activity(), 29_000_000
    for article_id, minute, is_asked in clicks:
        activity.add([article_id], start + minute, (1, 0, 0))
        if is_asked:
            now = 60 * (start + 4_000)
            counts = activity.read("abcdef", now).counts[:, CLICKS, -1]
            ids, found = activity.leaders(2, "24h", now)
            assert found == pytest.approx(sorted(filter(None, counts), reverse=True)[:2])
            assert found == pytest.approx([counts["abcdef".index(each)] for each in ids])
