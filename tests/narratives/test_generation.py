from types import SimpleNamespace

import pytest
from sqlalchemy import select

from newsweave.config.errors import SetupError, Unavailable
from newsweave.fusion.writing import WAYS
from newsweave.narratives import retention, service
from newsweave.narratives.generation import generate
from newsweave.runtime.jobs import JobKind, Kind
from newsweave.storage.tables.runtime import jobs
from tests.support.checker import entailment
from tests.support.ferry import FIRE, RESCUE, texts
from tests.support.llm import ScriptedLlm

FIRST = "Lifeboats have rescued 310 passengers from the burning ferry Aurora, the Skarvik coast guard said."
SECOND = "A fire broke out in the Aurora's engine room during a night crossing to Skarvik."
REPLY = f"1. {FIRST}\n2. {SECOND}"
STOPS = "/v1/generation-stops"


def ask_for(system, earlier=FIRE, focal=RESCUE):
    """Asks for a two-source narrative, and gives a function that has an LLM write it."""
    system.publish(earlier)
    system.publish(focal)
    key = system.feed()[0]["narrative"]["id"]

    def write(llm):
        system.feed()
        kind = JobKind(
            Kind.NARRATIVE, lambda tx, job, llm: generate(tx, job, llm, system.context, entailment)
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
    assert [sentence["sources"] for sentence in narrative["sentences"]] == [["rescue"], ["fire"]]
    assert "AI" in narrative["label"] and narrative["digital_source_type"] and narrative["prompt_version"]
    assert system.feed("another")[0]["narrative"] == story(llm) == narrative
    assert len(llm.prompts) == 1
    assert (events()[-1].change, narrative["short_text"]) == ("updated", FIRST)


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        (FIRST.replace("310", "130"), "figure"),
        ("Lifeboats have rescued 310 passengers off Skarvik from burning ferry Aurora.", "who said"),
        ("310 passengers left the Aurora, the Skarvik coast guard said.", "too much"),
        (
            "310 passengers rescued lifeboats from the burning ferry Aurora, the Skarvik coast guard said.",
            "entail",
        ),
    ],
)
def test_a_false_or_poorer_sentence_gives_way_to_the_sources_own_and_is_recorded(system, story, line, reason):
    narrative = story(ScriptedLlm(f"Headline: Aurora sinks with all hands lost\n1. {line}\n2. {SECOND}"))
    assert (narrative["headline"], texts(narrative)) == (RESCUE["title"], [RESCUE["body"], SECOND])
    assert [sentence["generated"] for sentence in narrative["sentences"]] == [False, True]
    latest = system.get(f"/v1/narratives/{narrative['id']}/audit")["items"][0]
    [rejected] = latest["attempt"]["rejected"]
    assert (rejected["text"], rejected["evidence"]) == (line, RESCUE["body"])
    assert reason in rejected["reason"]
    assert latest["source_revisions"] == {"rescue": 1, "fire": 1}


@pytest.mark.parametrize(
    "llm",
    [
        ScriptedLlm(f"1. {SECOND}\n2. {FIRST}"),
        ScriptedLlm(f"1. {FIRST}", cut_off=True),
        ScriptedLlm(f"1. {RESCUE['body']}\n2. {FIRE['body']}"),
        ScriptedLlm("As an AI, I cannot."),
    ],
    ids=["wrong citations", "cut off", "copied", "off format"],
)
def test_a_poor_reply_leaves_the_extracts_and_is_not_asked_for_again(system, story, llm):
    narrative = story(llm)
    assert narrative["method"] == "extractive"
    assert system.get(f"/v1/narratives/{narrative['id']}/audit")["items"][0]["action"] == "declined"
    story(llm)
    assert len(llm.prompts) == 1 + 2 * len(WAYS)


def test_a_spoiled_end_gives_way_to_the_sources_own(story):
    spoiled = "Lifeboats have rescued 310 passengers from the burning ferry Aurora, which then sank."
    assert texts(story(ScriptedLlm(f"1. {spoiled}"))) == [FIRST, FIRE["body"]]


def test_sentences_are_asked_for_singly_if_no_line_passes(story):
    replies = iter(["As an AI, I cannot.", RESCUE["body"], SECOND])
    narrative = story(ScriptedLlm(lambda: next(replies)))
    assert texts(narrative) == [RESCUE["body"], SECOND]
    assert [sentence["generated"] for sentence in narrative["sentences"]] == [False, True]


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
    assert "130 passengers" in texts(narrative)[0]
    assert [(each.corrected, each.materially_new) for each in events()] == [(True, True)]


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
    assert {each for each in waiting(system) if each[0] == "narrative"} == {("narrative", 2)}
    for each in (FIRE, RESCUE):
        system.http.delete(f"/v1/articles/{each['id']}")
    assert waiting(system) == set()


def test_a_headline_is_queued_once_its_narrative_is_written(system, story, monkeypatch):
    monkeypatch.setattr(service, "apart", lambda *_: SimpleNamespace(score=entailment))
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
