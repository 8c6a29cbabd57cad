import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsweave.ingest.versions import supersede, withdraw
from newsweave.schemas.article import Article

NOW = 1_800_000_000


def after(*arrivals, stored=None):
    for hours, fields in enumerate(arrivals):
        stored = supersede(stored, Article(id="a", **fields), NOW + hours * 3600) or stored
    return stored


@given(st.lists(st.sampled_from(["usable", "withheld", "canceled"]), min_size=1, max_size=5), st.data())
def test_any_order_and_repetition_of_versions_ends_with_the_latest(statuses, data):
    versions = [{"version": n, "title": f"v{n}", "status": status} for n, status in enumerate(statuses)]
    repeats = data.draw(st.lists(st.sampled_from(versions), max_size=5))
    final = after(*data.draw(st.permutations(versions + repeats))).article
    assert (final.version, final.status) == (len(versions) - 1, statuses[-1])
    assert final.title == (versions[-1]["title"] if statuses[-1] == "usable" else "")


def test_without_versions_a_new_text_wins_and_a_replayed_one_does_not():
    stored = after({"title": "first"}, {"title": "corrected"}, {"title": "first"})
    assert (stored.article.title, stored.revision) == ("corrected", 2)


def test_a_missing_or_future_date_is_fixed_once():
    for date in (None, "2999-01-01T00:00:00Z"):
        stored = after({"title": "first", "published_at": date}, {"title": "corrected", "published_at": date})
        assert stored.article.published_at.timestamp() == NOW


def test_only_a_later_version_brings_back_a_withdrawn_article():
    tombstone = withdraw(after({"title": "first", "version": 1}), NOW)
    assert (
        after({"title": "first", "version": 1}, {"title": "other", "version": 1}, stored=tombstone)
        is tombstone
    )
    assert after({"title": "again", "version": 2}, stored=tombstone).article.title == "again"


@pytest.mark.parametrize("later", [{"status": "canceled"}, {"title": "corrected"}])
def test_a_later_change_holds_though_it_names_no_version(later):
    first = {"title": "first", "version": 3, "updated_at": "2026-01-01T10:00:00Z"}
    later = later | {"updated_at": "2026-01-01T11:00:00Z"}
    for arrivals in ((first, later), (later, first)):
        assert after(*arrivals).article.title == later.get("title", "")


def test_a_new_stamp_on_the_same_text_is_no_revision_but_still_outranks_older_texts():
    stored = after(
        {"title": "same", "version": 1}, {"title": "same", "version": 3}, {"title": "old", "version": 2}
    )
    assert (stored.article.title, stored.article.version, stored.revision) == ("same", 3, 1)


@pytest.mark.parametrize(
    "marks", [{}, {"version": 1}, {"updated_at": "2020-01-01"}, {"updated_at": "2099-01-01"}]
)
def test_a_bare_cancellation_holds_in_either_order(marks):
    article, cancellation = {"title": "first"} | marks, {"status": "canceled"}
    assert (
        after(article, cancellation).article.status
        == after(cancellation, article).article.status
        == "canceled"
    )


def test_an_unreadable_embargo_can_be_mended_under_the_same_version():
    mended = {"title": "first", "version": 1, "embargo_until": "2026-01-01"}
    assert after({"status": "withheld", "version": 1}, mended).article.title == "first"
