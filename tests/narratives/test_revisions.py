import pytest

from newsweave.narratives import retention, service
from newsweave.schemas.fields import instant
from newsweave.storage.tables.narratives import narrative_audit
from tests.support.ferry import ARREST, FIRE, RESCUE, texts


@pytest.fixture
def shown(system, events):
    system.publish(FIRE)
    [card] = system.feed()
    assert [each.change for each in events()] == ["created"]
    return f"/v1/narratives/{card['narrative']['id']}"


def run_chores(system):
    for chore in service.build(system.context).chores:
        with system.context.database.transaction() as tx:
            chore.run(tx)


def test_a_new_fact_is_announced_and_a_syndicated_copy_is_not(system, shown, events):
    system.publish(FIRE | {"id": "copy", "title": "Ferry fire off Skarvik", "source": "Tessaly Ledger"})
    assert events() == []
    assert system.get(f"/v1/stories/{system.article('copy')['story_id']}")["reports"] == 1
    system.publish(RESCUE)
    assert [(each.materially_new, each.notify, each.corrected) for each in events()] == [(True, True, False)]


def test_a_narrative_with_no_source_left_is_retracted(system, shown, events):
    system.http.delete("/v1/articles/fire")
    assert system.http.get(shown).status_code == 410
    assert [(each.change, each.corrected) for each in events()] == [("retracted", True)]


def test_the_end_of_an_embargo_and_an_expiry_each_have_an_event(system, shown, events):
    start, end = (instant(system.clock.now + seconds).isoformat() for seconds in (100, 200))
    system.publish(RESCUE | {"embargo_until": start, "expires_at": end})
    assert events() == []
    for cited, corrected in ((True, False), (False, True)):
        system.pass_time(101)
        assert ("rescue" in system.get(shown)["sources"]) == cited
        run_chores(system)
        assert [each.corrected for each in events()] == [corrected]


def test_an_editors_retraction_outlasts_new_articles_until_it_is_undone(system, shown, events):
    assert system.http.put(f"{shown}/retraction", json={"reason": "Wrong ship."}).status_code == 204
    assert system.feed() == []
    system.publish(FIRE | {"body": FIRE["body"] + " Nobody was hurt."})
    assert system.http.get(shown).status_code == 410
    assert [each.change for each in events()] == ["retracted"]
    assert "Wrong ship." in system.get(f"{shown}/audit")["items"][0]["reason"]
    [listed] = system.get("/v1/narratives")["items"]
    assert (listed["retracted_by_editor"], listed["narrative"], listed["readers"]) == (True, None, 1)
    assert system.http.delete(f"{shown}/retraction").status_code == 204
    assert system.feed()[0]["narrative"]["revision"] == 3


def test_a_reader_sees_a_story_again_only_for_its_new_facts(system):
    system.publish(FIRE)
    system.publish(RESCUE)
    system.click("ada", "rescue")
    assert system.feed("ada") == []
    retold = "The ferry Aurora caught fire in its engine room off the Skarvik coast."
    system.publish({"id": "retold", "title": "Ferry Aurora on fire off Skarvik", "body": retold})
    assert system.feed("ada") == []
    system.publish(ARREST)
    [card] = system.feed("ada")
    news = card["narrative"]
    assert (news["whats_new"], texts(news), news["sources"]) == (True, [ARREST["body"]], ["arrest"])
    assert [step["text"] for step in news["timeline"]] == [FIRE["body"], RESCUE["body"]]
    assert system.get(f"/v1/narratives/{news['id']}", reader_id="ada") == news
    assert len(system.get(f"/v1/narratives/{news['id']}")["sources"]) > 1
    system.click("ada", "arrest")
    assert system.feed("ada") == []


def test_the_audit_trail_is_bounded(system, shown):
    system.clock.now += 31 * 86_400
    with system.context.database.transaction() as tx:
        retention.expire(system.context.settings, tx)
        assert tx.rows(narrative_audit.select()) == []
    assert system.get(shown)["revision"] == 1


def test_a_split_is_a_correction_and_a_merge_passes_the_readers_on(system, shown, events):
    system.publish(RESCUE)
    story = system.article("fire")["story_id"]
    events()
    other = system.http.post(f"/v1/stories/{story}/split", json={"article_ids": ["rescue"]}).json()[
        "story_id"
    ]
    assert [(each.change, each.corrected) for each in events()] == [("updated", True)]
    system.http.post(f"/v1/stories/{other}/merge", json={"story_id": story})
    merged = next(each for each in events() if each.change == "merged")
    assert (merged.replaced_by, merged.corrected) == (system.get(shown)["id"], False)
    listed = {each["id"]: each["readers"] for each in system.get("/v1/narratives")["items"]}
    assert listed[merged.replaced_by] == 1


def test_a_retraction_covers_the_storys_other_narratives(sample, events):
    story = sample.get(f"/v1/stories/{sample.article('sample-probe-1')['story_id']}")
    first, second, *_ = story["narrative_ids"]
    assert sample.http.put(f"/v1/narratives/{first}/retraction").status_code == 204
    assert sample.http.get(f"/v1/narratives/{second}").status_code == 410
    assert story["id"] not in [card["story_id"] for card in sample.feed(limit=100)]


@pytest.mark.parametrize("change", [{"status": "canceled"}, {"use": "link"}])
def test_withdrawn_text_leaves_the_audit_trail(system, shown, change):
    system.publish(RESCUE)
    assert "engine room" in str(system.get(f"{shown}/audit"))
    system.publish(FIRE | change)
    trail = str(system.get(f"{shown}/audit"))
    assert "engine room" not in trail and "310 passengers" in trail


@pytest.mark.parametrize(
    ("path", "fields", "is_new"),
    [("", {}, True), ("?bulk=true", {}, False), ("", {"date": "2020-01-01"}, False)],
)
def test_opening_an_old_or_imported_story_is_no_news(system, events, path, fields, is_new):
    system.post(f"/v1/articles{path}", [FIRE | fields])
    system.feed()
    assert [each.materially_new for each in events()] == [is_new]
