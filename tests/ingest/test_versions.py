from dataclasses import dataclass

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsweave.ingest.replays import Form, Origin, apply_forms
from newsweave.ingest.versions import NotApplied, fingerprint
from newsweave.schemas.article import Article
from newsweave.schemas.fields import instant

NOW = 1_800_000_000
TOMORROW = instant(NOW + 86_400)
A, B = {"title": "A"}, {"title": "B"}
WITHHELD, CANCELED, EMBARGO = {"status": "withheld"}, {"status": "canceled"}, {"embargo_until": TOMORROW}
FILE = Origin("file")


def v(number):
    return {"version": number}


def at(hours):
    return {"updated_at": instant(NOW + hours * 3600)}


def send(stored, *arrivals, now=NOW, origin=None, bulk=False):
    forms = [Form(each, fingerprint(each)) for each in (Article(id="a", **fields) for fields in arrivals)]
    stored, outcomes = apply_forms(stored, forms, now, origin, bulk=bulk)
    return stored, ["refused" if isinstance(each, NotApplied) else each for each in outcomes]


def after(*arrivals, stored=None):
    for seconds, fields in enumerate(arrivals):
        stored, _ = send(stored, fields, now=NOW + seconds)
    return stored


def shown(stored):
    article = stored.article
    return article.title + " embargoed" * bool(article.embargo_until) or article.status


@pytest.mark.parametrize(
    ("arrivals", "result", "last"),
    [
        ([A | v(3), WITHHELD, B | v(4), WITHHELD], "withheld", "updated"),
        ([A | at(-3), WITHHELD, B | at(-2), WITHHELD], "withheld", "updated"),
        ([A | v(3), CANCELED, B | v(4), CANCELED], "canceled", "updated"),
        ([A | v(3), WITHHELD, B | v(4), WITHHELD, B | v(4)], "withheld", "refused"),
        ([A, B, A], "A", "updated"),
        ([A, A], "A", "unchanged"),
        ([A | v(1), B | v(1), A | v(1)], "A", "updated"),
        ([A | v(3), B], "B", "updated"),
        ([A | at(-1), B], "B", "updated"),
        ([A | v(3) | at(-1), B | v(3)], "B", "updated"),
        ([A | v(3), B | at(-1)], "B", "updated"),
        ([A | v(3), B, A | v(2)], "B", "refused"),
        ([A | at(-1), B | at(-2)], "A", "refused"),
        ([A | v(3), CANCELED | v(2)], "A", "refused"),
        ([A | v(3), A | EMBARGO], "A embargoed", "updated"),
        ([A | at(-1), A | EMBARGO], "A embargoed", "updated"),
        ([A | v(3), A | EMBARGO, A | v(3)], "A embargoed", "refused"),
        ([A | v(3), A | EMBARGO, A | v(4)], "A", "updated"),
        ([A | EMBARGO, B], "A embargoed", "refused"),
        ([A | EMBARGO, B | {"embargo_until": instant(NOW + 60)}], "A embargoed", "refused"),
        ([A | EMBARGO, B | EMBARGO], "B embargoed", "updated"),
        ([A | EMBARGO, A | at(1)], "A", "updated"),
        ([A | {"embargo_until": instant(NOW - 60)}, B], "B", "updated"),
        ([A, WITHHELD, A], "withheld", "refused"),
        ([A, WITHHELD, B], "B", "updated"),
        ([A | WITHHELD, A], "A", "updated"),
        ([WITHHELD | v(1), A | v(1) | EMBARGO], "A embargoed", "updated"),
        ([WITHHELD, A | v(1)], "withheld", "refused"),
        ([CANCELED, A | v(1)], "canceled", "refused"),
        ([CANCELED, A | at(-1)], "canceled", "refused"),
        ([CANCELED, A | at(1)], "A", "updated"),
        ([A, CANCELED, WITHHELD, B], "canceled", "refused"),
        ([A | at(-1), CANCELED, A | at(1)], "canceled", "refused"),
        ([A | v(1), CANCELED, B | v(1)], "canceled", "refused"),
        ([A | v(1), CANCELED, A | v(2)], "A", "updated"),
        ([A, CANCELED, CANCELED], "canceled", "unchanged"),
    ],
)
def test_the_rules(arrivals, result, last):
    stored, outcomes = send(after(*arrivals[:-1]), arrivals[-1], now=NOW + 60)
    assert (shown(stored), outcomes) == (result, [last])


@dataclass
class Model:
    """The rules for a sender whose first issue has a version, and who then may leave it out."""

    version: int
    shows: str
    applied: set

    def take(self, version, shows):
        """Whether the article now is as the sender said, or more strictly withdrawn."""
        if version is None or version == self.version:
            is_new = version is not None and (version, shows) not in self.applied
            mends = is_new and self.shows == "withheld" and shows.endswith("embargoed")
            wins = mends or self._strictness(shows) >= self._strictness(self.shows)
        else:
            wins = version > self.version
        if wins and (version or self.version, shows) != (self.version, self.shows):
            self.shows, self.version = shows, version or self.version
            self.applied.add((version, shows))
        return self.shows == shows or (self.shows, shows) == ("canceled", "withheld")

    @staticmethod
    def _strictness(shows):
        return {"embargoed": 1, "withheld": 2, "canceled": 3}.get(shows.split()[-1], 0)


SAYINGS = {"A": A, "B": B, "A embargoed": A | EMBARGO, "B embargoed": B | EMBARGO}
SAYINGS |= {"withheld": WITHHELD, "canceled": CANCELED}
sayings = st.sampled_from(list(SAYINGS))
forms = st.builds(
    lambda what, version, stamp: SAYINGS[what] | version | stamp,
    sayings,
    st.sampled_from([{}, v(1), v(2), v(3)]),
    st.sampled_from([{}, at(-2), at(-1), at(1)]),
)
documents = st.lists(forms, min_size=1, max_size=4)


@settings(max_examples=500)
@given(sayings, st.lists(st.tuples(st.none() | st.integers(1, 4), sayings), max_size=8))
def test_the_rules_follow_the_model_and_what_is_not_applied_is_refused(first, arrivals):
    model, stored = Model(1, first, {(1, first)}), after(SAYINGS[first] | v(1))
    for version, shows in arrivals:
        before = stored
        stored, [outcome] = send(stored, SAYINGS[shows] | v(version))
        assert (outcome != "refused") == model.take(version, shows)
        assert (shown(stored), stored.article.version) == (model.shows, model.version)
        assert (stored.revision > before.revision) == (shown(stored) != shown(before))


@given(st.lists(sayings, min_size=1, max_size=5), st.sampled_from([v, lambda n: at(n - 9)]), st.data())
def test_any_order_and_repetition_of_marked_forms_ends_with_the_latest(history, mark, data):
    issues = [SAYINGS[each] | mark(n) | {"body": str(n)} for n, each in enumerate(history)]
    repeats = data.draw(st.lists(st.sampled_from(issues), max_size=5))
    assert shown(after(*data.draw(st.permutations(issues + repeats)))) == history[-1]


@settings(max_examples=300)
@given(st.lists(forms, max_size=3), documents, st.lists(forms, max_size=3))
def test_reading_a_file_again_changes_nothing_whatever_came_before_or_since(earlier, document, since):
    stored, _ = send(after(*earlier), *document, origin=FILE)
    stored = after(*since, stored=stored)
    again, outcomes = send(stored, *document, origin=FILE, now=NOW + 7200)
    assert again == stored
    assert set(outcomes) <= {"unchanged", "refused"}


@given(st.lists(forms, max_size=3), documents)
def test_a_retried_request_changes_nothing(earlier, document):
    stored, _ = send(after(*earlier), *document)
    assert send(stored, *document, now=NOW + 5)[0] == stored


def test_a_file_speaks_when_it_changes_and_is_told_when_it_is_behind():
    stored = None
    for fields, origin, outcome in [
        (A, FILE, "accepted"),
        (B, FILE, "updated"),
        (A, FILE, "updated"),
        (A, FILE, "unchanged"),
        (B, None, "updated"),
        (A, FILE, "refused"),
    ]:
        stored, outcomes = send(stored, fields, origin=origin)
        assert outcomes == [outcome]
    assert shown(stored) == "B"


def test_an_archive_that_was_moved_undoes_no_correction():
    stored = after(B, stored=send(None, A, origin=FILE, bulk=True)[0])
    stored, outcomes = send(stored, A, origin=Origin("moved"), bulk=True)
    assert (shown(stored), outcomes) == ("B", ["refused"])


def test_a_missing_or_future_date_is_fixed_once():
    for date in ({}, {"published_at": "2999-01-01T00:00:00Z"}):
        assert after(A | date, B | date).article.published_at.timestamp() == NOW


def test_a_new_stamp_on_the_same_text_is_no_revision_but_still_outranks_older_texts():
    stored = after(A | v(1), A | v(3), B | v(2))
    assert (stored.article.title, stored.article.version, stored.revision) == ("A", 3, 1)


@pytest.mark.parametrize("marks", [{}, v(1), {"updated_at": "2020-01-01"}, {"updated_at": "2099-01-01"}])
@pytest.mark.parametrize("withdrawal", [CANCELED, WITHHELD])
def test_a_bare_withdrawal_holds_in_either_order(marks, withdrawal):
    assert shown(after(A | marks, withdrawal)) == shown(after(withdrawal, A | marks)) == withdrawal["status"]
