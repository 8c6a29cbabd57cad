import pytest

from newsweave.ranking import editorial
from newsweave.schemas.fields import instant
from tests.support.audience import all_told, heard, paths_of, send, with_keys
from tests.support.ferry import ARREST, FIRE, RESCUE

# Of each report, words that no other has.
WORDS = {"fire": "engine room", "rescue": "310 passengers"}


@pytest.fixture
def told(start_system):
    """Ada has been shown a narrative that leads with the rescue and cites the fire."""
    system = with_keys(start_system)
    send(system, "wire", FIRE)
    send(system, "wire", RESCUE)
    assert system.feed("ada")[0]["narrative"]["sources"] == ["wire:rescue", "wire:fire"]
    system.settle()
    return system


@pytest.mark.parametrize(
    ("block", "hidden"),
    [("article/wire:fire", ["fire"]), ("source/RADIO Kestrel", ["rescue"]), ("story/{}", ["fire", "rescue"])],
)
def test_a_block_holds_on_every_route_and_event_until_it_is_lifted(told, block, hidden):
    paths = paths_of(told, "wire:fire", "wire:rescue")
    rule = "/v1/editorial/blocks/" + block.format(told.article("wire:fire")["story_id"])
    told.click("bo", "wire:fire", "wire:rescue")
    told.http.put(rule)
    everything = all_told(told, "ada", paths) + all_told(told, "bo", paths) + str(heard(told))
    assert [name for name, words in WORDS.items() if words not in everything] == hidden
    assert not any(f"wire:{name}" in all_told(told, "ada", paths) for name in hidden)
    assert not any(each["title"] in everything for each in (FIRE, RESCUE) if each["id"] in hidden)
    shown, *later = heard(told, "ada")
    [event] = [each for each in later if each.subject == shown.subject]
    assert (event.data.revision, event.data.corrected) == (2, True)
    assert event.type.endswith("retracted" if "rescue" in hidden else "updated")
    told.http.delete(rule)
    restored = [each for each in heard(told, "ada") if each.subject == shown.subject][-1]
    assert restored.data.narrative.sources == ["wire:rescue", "wire:fire"]


def test_a_block_that_lapses_has_an_event(told):
    term = {"expires_at": instant(told.clock.now + 60).isoformat()}
    told.http.put("/v1/editorial/blocks/article/wire:fire", json=term)
    assert heard(told, "ada")[-1].data.narrative.sources == ["wire:rescue"]
    told.clock.now += 61
    with told.context.database.transaction() as tx:
        editorial.expire(told.context, tx)
    assert heard(told, "ada")[-1].data.narrative.sources == ["wire:rescue", "wire:fire"]


def test_a_blocked_article_is_not_related_coverage(system):
    system.publish(
        {
            "id": "b1",
            "title": "Fire destroys Ketterby pottery",
            "text": "The Ketterby pottery was destroyed by fire on Saturday.",
        },
        {
            "id": "b2",
            "title": "Ketterby pottery fire: arson suspected",
            "text": "Police suspect that the fire at the Ketterby pottery was arson.",
        },
    )
    assert system.related("b1") == ["b2"]
    system.http.put("/v1/editorial/blocks/article/b2")
    assert system.related("b1") == []


@pytest.mark.parametrize(
    ("mutes", "hidden"),
    [
        ({"sources": ["nordsund wire"]}, ["fire"]),
        ({"themes": ["engine room"]}, ["fire"]),
        ({"themes": ["lifeboats"]}, ["rescue"]),
        ({"themes": ["ferry"]}, ["fire", "rescue"]),
    ],
)
def test_a_mute_holds_on_every_route_and_in_the_stream_for_that_reader_alone(told, mutes, hidden):
    paths = paths_of(told, "wire:fire", "wire:rescue")
    told.http.put("/v1/readers/ada/mutes", json=mutes)
    for reader, expected in (("ada", hidden), ("bo", [])):
        everything = all_told(told, reader, paths)
        assert [name for name, words in WORDS.items() if words not in everything] == expected
        assert not any(f"wire:{name}" in everything for name in expected)


def test_a_muted_report_is_no_news_to_its_reader(told):
    told.http.put("/v1/readers/ada/mutes", json={"sources": [ARREST["source"]]})
    told.http.put(f"/v1/readers/ada/follows/{told.article('wire:fire')['story_id']}")
    before = len(heard(told))
    send(told, "wire", ARREST)
    assert any(each.data.materially_new for each in heard(told)[before:])
    assert not any(each.data.materially_new for each in heard(told, "ada")[before:])
    assert "Prosecutors" not in str(heard(told, "ada"))


def test_a_correction_raises_the_revision_of_a_card_that_mutes_have_changed(told):
    told.http.put("/v1/readers/ada/mutes", json={"sources": [FIRE["source"]]})
    [card] = told.feed("ada")
    send(told, "wire", RESCUE | {"body": RESCUE["body"].replace("310", "130")})
    change = heard(told, "ada")[-1].data
    assert change.revision > card["narrative"]["revision"]
    assert (change.narrative.sources, "130 passengers" in change.short_text) == (["wire:rescue"], True)
