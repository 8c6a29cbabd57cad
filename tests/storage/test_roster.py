from datetime import UTC, datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsweave.schemas.article import Article
from newsweave.storage.entries import Entry
from newsweave.storage.roster import Roster
from newsweave.storage.vectors import unit


def entry(name, vector, story="story", time=0):
    article = Article(id=name, title=name, published_at=datetime.fromtimestamp(1e9 + time, UTC))
    return Entry(article, 1, [], vector, -vector, story)


@given(st.lists(st.tuples(st.sampled_from("abcdef"), st.sampled_from(["x", "y", None])), max_size=40))
def test_after_any_changes_it_holds_the_last_version_of_each_article(changes):
    roster, expected = Roster(), {}
    vectors = unit(np.random.default_rng(0).standard_normal((40, 8), np.float32))
    for time, (name, story) in enumerate(changes):
        expected.pop(name, None)
        if story:
            expected[name] = entry(name, vectors[time], story, time)
            roster.add([expected[name]])
        else:
            roster.remove([name])
    newest_first = list(expected.values())[::-1]
    rows = roster.newest(10)
    assert [each.id for each in roster.members(rows)] == [each.id for each in newest_first]
    assert roster.sheet(rows).semantic.tolist() == [each.semantic.tolist() for each in newest_first]
    for story in "xy":
        assert [each.id for each in roster.story(story)] == [
            e.id for e in newest_first if e.story_id == story
        ]
    assert set(roster.near(vectors[0], 3, roster.during(None))) <= set(rows)
    assert not roster.sheet(roster.rows(["unknown"])).views.any()


def leaning_vectors(topics):
    """Ten on each topic."""
    random = np.random.default_rng(0)
    centres = random.standard_normal((topics, 1, 100), np.float32)
    return unit(5 + centres + 0.6 * random.standard_normal((topics, 10, 100), np.float32)).reshape(-1, 100)


def test_the_shortlist_holds_the_neighbours_even_if_all_vectors_lean_one_way():
    vectors = leaning_vectors(300)
    roster = Roster(entry(str(number), vector, str(number)) for number, vector in enumerate(vectors))
    for asked in vectors[::100]:
        near = roster.near(asked, 100, roster.during(None))
        found = [int(each.id) for each in roster.members(roster.nearest(asked, 5, near))]
        assert found == np.argsort(-(vectors @ asked))[:5].tolist()
        assert len(near) < 200


@pytest.fixture(scope="module")
def archive():
    """It came in batches, so some rows were sorted into cells by a repack and some on arrival."""
    vectors, roster = leaning_vectors(1_200), Roster()
    for start in range(0, len(vectors), 1_000):
        roster.add([entry(str(n), vectors[n], str(n), n % 100) for n in range(start, start + 1_000)])
    return roster, vectors


def test_a_rough_search_of_a_large_archive_finds_most_of_the_neighbours_that_are_left(archive):
    roster, vectors = archive
    roster.remove(map(str, range(0, len(vectors), 10)))
    shares = []
    for number in range(0, len(vectors), 200):
        [near] = roster.roughly_near(vectors[number], (30, roster.during(None)))
        found = roster.members(roster.nearest(vectors[number], 9, near))
        assert len(found) == 9
        shares.append(np.mean([number < int(each.id) < number + 10 for each in found]))
    assert np.mean(shares) > 0.9


def test_a_rough_search_reads_on_where_the_nearest_cells_hold_too_few_of_the_allowed(archive):
    roster, vectors = archive
    allowed = roster.during((1e9 + 5, 1e9 + 5))
    [near] = roster.roughly_near(vectors[0], (100, allowed))
    assert len(near) >= 100
    assert allowed[near].all()
