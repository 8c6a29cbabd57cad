from types import SimpleNamespace

import pytest
from sqlalchemy import select

from newsweave.config.errors import SetupError, Unavailable
from newsweave.narratives import retention, service
from newsweave.narratives.generation import generate
from newsweave.runtime.jobs import JobKind, Kind
from newsweave.storage.tables.runtime import jobs
from tests.support.checker import checker, writer_of
from tests.support.ferry import FIRE, RESCUE, texts
from tests.support.llm import ScriptedLlm

FIRST = "Lifeboats have rescued 310 passengers from the burning ferry Aurora, the Skarvik coast guard said."
SECOND = "A fire broke out in the Aurora's engine room during a night crossing to Skarvik."
REPLY = f"Text: {FIRST} {SECOND}\nPush: {FIRST}"
STOPS = "/v1/generation-stops"


def ask_for(system, earlier=FIRE, focal=RESCUE):
    """Asks for a two-source narrative, and gives a function that has an LLM write it."""
    system.publish(earlier)
    system.publish(focal)
    key = system.feed()[0]["narrative"]["id"]

    def write(llm):
        system.feed()
        kind = JobKind(
            Kind.NARRATIVE, lambda tx, job, llm: generate(tx, job, writer_of(system, llm), system.context)
        )
        system.run_jobs(llm, kind)
        return system.get(f"/v1/narratives/{key}")

    return write


@pytest.fixture
def story(system):
    return ask_for(system)


def test_checked_text_replaces_the_extracts_for_everyone_at_the_cost_of_one_call(system, story, events):
    llm = ScriptedLlm(REPLY)
    narrative = story(llm)
    assert (narrative["method"], narrative["model"], narrative["revision"]) == ("generated", "scripted", 2)
    assert texts(narrative) == [FIRST, SECOND]
    assert [sentence["sources"][0] for sentence in narrative["sentences"]] == ["rescue", "fire"]
    assert "AI" in narrative["label"] and narrative["digital_source_type"] and narrative["prompt_version"]
    assert system.feed("another")[0]["narrative"] == story(llm) == narrative
    assert len(llm.prompts) == 1
    assert (events()[-1].change, narrative["short_text"]) == ("updated", FIRST)


def test_a_false_sentence_is_recorded_until_a_source_is_withdrawn(system, story):
    false = FIRST.replace("310", "130")
    narrative = story(ScriptedLlm(f"Text: {false} {SECOND}"))
    assert texts(narrative) == [RESCUE["body"], SECOND]
    audit = f"/v1/narratives/{narrative['id']}/audit"
    latest = system.get(audit)["items"][0]
    rejected = latest["attempt"]["rejected"][0]
    assert (rejected["text"], rejected["evidence"]) == (false, RESCUE["body"])
    assert "figure" in rejected["reason"]
    assert latest["source_revisions"] == {"rescue": 1, "fire": 1}
    system.http.delete("/v1/articles/fire")
    system.settle()
    assert not any(each in str(system.get(audit)) for each in ("engine room", "130 "))


@pytest.mark.parametrize(
    "llm",
    [
        ScriptedLlm(f"Text: {FIRST}", cut_off=True),
        ScriptedLlm(f"Text: {RESCUE['body']} {FIRE['body']}"),
        ScriptedLlm("As an AI, I cannot."),
    ],
    ids=["cut off", "copied", "off format"],
)
def test_a_poor_reply_leaves_the_extracts_and_is_not_asked_for_again(system, story, llm):
    narrative = story(llm)
    assert narrative["method"] == "extractive"
    assert system.get(f"/v1/narratives/{narrative['id']}/audit")["items"][0]["action"] == "declined"
    story(llm)
    assert len(llm.prompts) == 1


def test_paid_text_never_reaches_the_llm(system):
    llm = ScriptedLlm(REPLY)
    paid = {"abstract": FIRE["body"], "body": "The owner hid a faulty pump.", "paywalled": True}
    ask_for(system, FIRE | paid)(llm)
    assert "engine room" in str(llm.prompts) and "pump" not in str(llm.prompts)


@pytest.mark.parametrize(
    ("settings", "rights"),
    [({}, {"use": "quote"}), ({"llm_url": "http://127.0.0.1:9"}, {"outside_llm": False})],
)
def test_text_that_may_not_be_rewritten_never_reaches_the_llm(start_system, settings, rights):
    llm = ScriptedLlm(REPLY)
    assert texts(ask_for(start_system(**settings), FIRE | rights)(llm)) == [FIRST, FIRE["body"]]
    assert "engine room" not in str(llm.prompts)


def test_a_correction_stops_generated_text_at_once(system, story, events):
    key = story(ScriptedLlm(REPLY))["id"]
    events()
    system.http.post("/v1/articles", json=[RESCUE | {"body": RESCUE["body"].replace("310", "130")}])
    narrative = system.get(f"/v1/narratives/{key}")
    assert (narrative["method"], narrative["revision"]) == ("extractive", 3)
    assert "310" not in str(texts(narrative))
    changes = events()
    assert "130 passengers" in texts(system.get(f"/v1/narratives/{key}"))[0]
    assert any(each.corrected for each in changes) and sum(each.materially_new for each in changes) == 1


def test_a_new_category_is_no_correction(system, story, events):
    story(ScriptedLlm(REPLY))
    events()
    system.publish(RESCUE | {"category": "Shipping"})
    assert [(each.corrected, each.materially_new) for each in events()] == [(False, False)]


def test_text_written_from_a_source_withdrawn_meanwhile_is_never_served(system, story):
    def withdrawn_meanwhile():
        system.http.delete("/v1/articles/fire")
        return REPLY

    narrative = story(ScriptedLlm(withdrawn_meanwhile))
    assert (narrative["method"], narrative["sources"]) == ("extractive", ["rescue"])


@pytest.mark.parametrize("scope", ["story", "source", "category", "all"])
def test_a_stop_holds_at_once_and_until_it_is_cleared(system, story, scope):
    narrative = story(ScriptedLlm(REPLY))
    value = {"story": narrative["story_id"], "source": "nordsund WIRE", "category": "Accidents", "all": ""}[
        scope
    ]
    system.http.put(STOPS, json={"scope": "source", "value": "Some Other Paper"})
    assert story(ScriptedLlm(REPLY)) == narrative
    assert system.http.put(STOPS, json={"scope": scope, "value": value}).status_code == 204
    assert system.get(f"/v1/narratives/{narrative['id']}")["method"] == "extractive"
    assert story(ScriptedLlm(REPLY))["method"] == "extractive"
    assert len(system.get(STOPS)["items"]) == 2
    assert system.http.delete(STOPS, params={"scope": scope, "value": value}).status_code == 204
    assert story(ScriptedLlm(REPLY))["method"] == "generated"


def test_a_stop_catches_text_that_is_being_written(system, story):
    def stopped_meanwhile():
        system.http.put(STOPS, json={"scope": "all"})
        return REPLY

    assert story(ScriptedLlm(stopped_meanwhile))["method"] == "extractive"


def waiting(system):
    system.settle()
    with system.context.database.transaction() as tx:
        retention.expire(system.context.settings, tx)
        return {tuple(row) for row in tx.rows(select(jobs.c.kind, jobs.c.revision))}


def test_no_job_waits_for_an_old_revision_or_for_what_is_gone(system, story):
    assert waiting(system) == {("narrative", 1)}
    system.publish(RESCUE | {"body": RESCUE["body"].replace("310", "130")})
    system.feed()
    assert {each for each in waiting(system) if each[0] == "narrative"} == {
        ("narrative", system.feed()[0]["narrative"]["revision"])
    }
    for each in (FIRE, RESCUE):
        system.http.delete(f"/v1/articles/{each['id']}")
    assert waiting(system) == set()


def test_a_headline_is_queued_once_its_narrative_is_written(system, story, monkeypatch):
    monkeypatch.setattr(service, "apart", lambda *_: SimpleNamespace(score=checker.entailment()))
    assert ("headline", 0) not in waiting(system)
    [writing] = [each for each in service.build(system.context).jobs if each.kind is Kind.NARRATIVE]
    system.run_jobs(ScriptedLlm(REPLY), writing)
    assert waiting(system) == {("headline", 0)}


def test_with_the_llm_down_the_feed_works_and_the_job_waits(system, story):
    def down():
        raise Unavailable("down")

    with pytest.raises(Unavailable):
        story(ScriptedLlm(down))
    assert system.feed()[0]["narrative"]["method"] == "extractive"
    system.clock.now += 60
    assert story(ScriptedLlm(REPLY))["method"] == "generated"


def test_with_the_checker_down_nothing_generated_is_served(start_system):
    system = start_system(checker_model="/no/such/model")
    ask_for(system)
    with pytest.raises(SetupError, match="NEWSWEAVE_CHECKER_MODEL"):
        system.run_jobs(ScriptedLlm(REPLY), *service.build(system.context).jobs)
    assert system.feed()[0]["narrative"]["method"] == "extractive"
