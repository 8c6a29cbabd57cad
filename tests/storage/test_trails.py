from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from newsweave.storage.trails import MAX_LISTS, Trail

# Among them, ids that look like a time, an arrival and a count.
IDS = st.sampled_from(["a", "a b", "新闻\u2028", "1", "5", "2.0"])
TIMES = st.integers(-2, 6).map(float)


@given(st.lists(st.tuples(IDS, TIMES)))
def test_clicks_add_up_whatever_their_order(clicks):
    trail = Trail()
    firsts = [article for article, time in clicks if trail.click((article,), time, 5)]
    latest = dict(sorted(clicks, key=lambda click: click[1]))
    assert firsts == list(dict(clicks))
    assert list(trail.click_times().items()) == sorted(latest.items(), key=lambda item: (-item[1], item[0]))
    assert {visit.article_id: visit.clicks for visit in trail.history()} == Counter(a for a, _ in clicks)


def test_only_the_latest_lists_are_kept_though_an_old_one_arrives_last():
    trail = Trail()
    for time in (*range(1, 60), 0):
        trail.show(("a", str(time)), time, 100)
    assert trail.shown() == [(time, ["a", str(time)]) for time in range(59, 59 - MAX_LISTS, -1)]


@given(st.lists(st.tuples(st.lists(IDS, min_size=1, unique=True), TIMES)))
def test_a_click_on_many_articles_is_a_click_on_each(clicks):
    together, singly = Trail(), Trail()
    for ids, time in clicks:
        assert together.click(tuple(ids), time, 5) == [each for each in ids if singly.click((each,), time, 5)]
    assert together == singly
