import pytest

from newsweave.relations import origins
from newsweave.relations import service as relations
from newsweave.schemas.fields import instant
from newsweave.storage.tables.relations import copies, originals
from tests.support.audience import all_told, bearer, heard, paths_of, send, with_keys


def report(dead, minute=0, **fields):
    return {
        "id": "1",
        "title": f"Bus crash near Brask kills {dead}",
        "body": f"A bus fell into a ravine near Brask on Monday, killing {dead} people, the police said. "
        "The driver lost control on an icy bend. Rescuers worked through the night to reach the wreck.",
        "source": "Nordsund Wire",
        "published_at": f"2027-01-15T07:{minute:02}:00Z",
    } | fields


def copy(dead=19, minute=30, **fields):
    return report(dead, minute, **{"source": "Tessaly Ledger"} | fields)


@pytest.fixture
def system(start_system):
    return with_keys(start_system)


def sources(system):
    return [card["narrative"]["sources"] for card in system.feed("ada")]


def take_back(system, how):
    if how == "correct":
        send(system, "wire", report(9, version=2))
    else:
        assert system.http.delete("/v1/articles/wire:1", headers=bearer("wire")).is_success


@pytest.mark.parametrize("how", ["correct", "withdraw"])
@pytest.mark.parametrize(
    "changes", [{}, {"title": "19 dead in Brask bus crash"}, {"source": "Nordsund Wire"}]
)
@pytest.mark.parametrize("is_late", [False, True])
def test_a_copy_goes_with_the_text_that_its_original_took_back(system, how, changes, is_late):
    send(system, "wire", report(19))
    paths = paths_of(system, "wire:1")
    assert sources(system) == [["wire:1"]]
    if not is_late:
        send(system, "paper", copy(**changes))
    take_back(system, how)
    if is_late:
        system.settle()
        send(system, "paper", copy(**changes))
    assert sources(system) == ([["wire:1"]] if how == "correct" else [])
    everything = all_told(system, "ada", paths) + str(heard(system))
    assert "19 people" not in everything and "paper:1" not in everything
    assert "19 people" in system.article("paper:1")["body"]


@pytest.mark.parametrize(("how", "is_late"), [("correct", False), ("withdraw", False), ("correct", True)])
def test_articles_that_the_first_release_placed_are_tied_at_the_upgrade(system, how, is_late):
    send(system, "wire", report(19))
    if not is_late:
        send(system, "paper", copy())
    with system.context.database.transaction() as tx:
        for table in (copies, originals):
            tx.execute(table.delete())
    relations.build(system.context).prepare()
    if is_late:
        send(system, "paper", copy())
    take_back(system, how)
    system.settle()
    assert sources(system) == ([["wire:1"]] if how == "correct" else [])


def test_a_stale_copy_stays_stale_until_its_text_is_corrected(system):
    send(system, "wire", report(19))
    send(system, "paper", copy())
    take_back(system, "correct")
    send(system, "paper", copy(category="World"))
    assert system.related("wire:1") == []
    send(system, "paper", copy(9))
    assert (system.related("wire:1"), sources(system)) == (["paper:1"], [["wire:1"]])


@pytest.mark.parametrize("how", ["correct", "withdraw"])
def test_a_stale_copy_that_is_sent_again_weeks_later_stays_stale(system, how):
    send(system, "wire", report(19))
    send(system, "paper", copy())
    take_back(system, how)
    system.pass_time(2 * origins.REMEMBERED_SECONDS)
    with system.context.database.transaction() as tx:
        origins.expire(tx)
    send(system, "paper", copy(category="World"))
    assert list(system.context.catalog.shown(["wire:1", "paper:1"])) == ["wire:1"] * (how == "correct")


def test_a_copy_outlives_a_change_that_takes_nothing_back_and_stands_in_for_an_expired_original(system):
    send(system, "wire", report(19))
    send(system, "paper", copy())
    send(system, "wire", report(19, expires_at=instant(system.clock.now + 60).isoformat()))
    assert system.related("wire:1") == ["paper:1"]
    system.pass_time(61)
    assert sources(system) == [["paper:1"]]


def test_a_copy_that_came_before_its_original_is_corrected_by_it(system):
    send(system, "paper", copy())
    send(system, "wire", report(19))
    take_back(system, "correct")
    assert sources(system) == [["wire:1"]]


@pytest.mark.parametrize("first", ["wire", "paper"])
def test_withdrawing_a_copy_leaves_its_original(system, first):
    for owner in (first, *{"wire", "paper"} - {first}):
        send(system, owner, report(19) if owner == "wire" else copy())
    system.http.delete("/v1/articles/paper:1")
    assert sources(system) == [["wire:1"]]


def test_an_article_sent_again_under_a_new_id_outlives_the_old_one(system):
    send(system, "wire", report(19), report(19, 5, id="2"))
    take_back(system, "withdraw")
    assert sources(system) == [["wire:2"]]


@pytest.mark.parametrize("claim", [report(19, 0), report(19, 10), report(19, 20), report(900, 20)])
def test_a_rival_that_claims_the_wires_source_never_takes_its_card(system, claim):
    send(system, "wire", report(19, 10))
    send(system, "rival", claim)
    assert sources(system) == [["wire:1"]]
    assert "900 people" not in all_told(system, "ada", paths_of(system, "wire:1"))
    send(system, "rival", report(500, 30, version=2))
    assert sources(system) == [["wire:1"]]
    system.http.delete("/v1/articles/rival:1")
    assert sources(system) == [["wire:1"]]


def test_a_sources_owner_alone_may_use_its_name_and_corrects_a_copy_that_came_first(start_system):
    system = with_keys(start_system, sources={"Nordsund Wire": {"owner": "wire"}})
    send(system, "rival", report(19, 30))
    send(system, "wire", report(19))
    assert [system.article(each)["source"] for each in ("rival:1", "wire:1")] == [None, "Nordsund Wire"]
    take_back(system, "correct")
    assert sources(system) == [["wire:1"]]


def test_a_backdated_copy_does_not_lead(system):
    send(system, "wire", report(19, 10))
    send(system, "rival", copy(19, 0))
    assert sources(system) == [["wire:1"]]


@pytest.mark.parametrize("state", ["embargoed", "expired", "blocked", "live"])
def test_seventy_copies_do_not_hide_the_story(system, state):
    fields = {
        "embargoed": {"embargo_until": "2099-01-01T00:00:00Z"},
        "expired": {"expires_at": "2027-01-15T07:45:00Z"},
    }.get(state, {})
    if state == "blocked":
        system.http.put("/v1/editorial/blocks/source/Tessaly Ledger")
    send(system, "wire", report(19))
    send(system, "paper", *(copy(id=str(number), **fields) for number in range(70)))
    [card] = system.feed()
    story = system.get(f"/v1/stories/{card['story_id']}")
    assert (card["article"]["id"], story["articles"][-1]["id"]) == ("wire:1", "wire:1")
    assert len(story["articles"]) == (64 if state == "live" else 1)
    assert system.get(f"/v1/narratives/{card['narrative']['id']}")["sources"] == ["wire:1"]
