from newsweave.profiles import service
from newsweave.schemas.fields import instant
from newsweave.storage.tables.columns import metadata
from tests.support.llm import ScriptedLlm
from tests.support.system import SAMPLE_ARTICLES

FOOTBALL = ("sample-cup-1", "sample-cup-3", "sample-league-1")


def test_three_clicks_name_their_subject(sample):
    sample.click("ada", *FOOTBALL)
    profile = sample.profile("ada")
    assert "football" in " ".join(profile["interests"][:3])
    assert profile["categories"] == ["Sport"]
    assert {read["article_id"] for read in profile["history"]} == set(FOOTBALL)


def test_a_click_may_arrive_before_its_article(system):
    system.click("ada", "sample-probe-1")
    assert system.profile("ada")["interests"] == []
    system.publish(*SAMPLE_ARTICLES)
    assert "Halcyon" in " ".join(system.profile("ada")["interests"])
    assert system.article("sample-probe-1")["clicks"] == 1
    assert "sample-probe-1" not in system.feed_ids("ada", 100)


def test_a_repeated_interaction_counts_once_but_two_readers_may_share_an_id(sample):
    shown = {
        "type": "impression",
        "reader_id": "ada",
        "article_ids": FOOTBALL,
        "time": "2027-01-01T00:00:00Z",
    }
    for _ in range(2):
        sample.click("ada", FOOTBALL[0], FOOTBALL[0])
        sample.click("bo", FOOTBALL[0])
        sample.post("/v1/events", [shown])
    article = sample.article(FOOTBALL[0])
    assert (article["clicks"], article["impressions"], sample.profile("ada")["clicks"]) == (2, 1, 1)


def test_a_new_reader_can_state_and_withdraw_interests(sample):
    for stated in (["space exploration"], []):
        assert sample.http.put("/v1/readers/ada/interests", json={"interests": stated}).status_code == 202
        sample.settle()
        assert sample.profile("ada")["interests"] == stated


def test_the_llm_describes_an_active_reader_only_in_words_from_their_reading(sample):
    sample.click("ada", *FOOTBALL)
    sample.click("bo", FOOTBALL[0])
    sample.clock.now += 60
    llm = ScriptedLlm("This reader is interested in [Varnholm Rovers], [gambling], [football].")
    sample.run_jobs(llm, *service.build(sample.context).jobs)
    assert (
        sample.profile("ada")["description"]
        == "Interested in news about Sport, especially Varnholm Rovers, football."
    )
    assert len(llm.prompts) == 1


def test_erasure_leaves_no_trace_and_survives_a_replay(sample):
    reader, earlier = "reader-to-forget", instant(sample.clock.now).isoformat()
    sample.click(reader, *FOOTBALL)
    sample.feed(reader)
    assert sample.http.delete(f"/v1/readers/{reader}").status_code == 202
    sample.click(reader, *FOOTBALL)
    sample.click(reader, "sample-bank-1", time=earlier)
    assert sample.profile(reader)["history"] == []
    database = sample.context.database
    with database.transaction() as tx:
        sample.embedded.runner.trim(tx)
    with database.transaction() as tx:
        assert reader not in str([tx.rows(table.select()) for table in metadata.tables.values()])
