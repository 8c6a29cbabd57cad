import pytest

from newsweave.config.errors import SetupError, Unavailable
from newsweave.narratives import service
from newsweave.narratives.generation import generate
from newsweave.runtime.jobs import JobKind, Kind
from tests.support.llm import ScriptedLlm
from tests.support.system import SAMPLE_ARTICLES

EARLIER, FOCAL = (each for each in SAMPLE_ARTICLES if each["id"] in ("sample-vaccine-1", "sample-vaccine-2"))
TRUE_HEADLINE = "Regulator approves marsh fever vaccine for adults"
FIRST = "The medicines regulator has approved the Tessaly University vaccine for adults."
SECOND = "The vaccine prevented 82 percent of marsh fever cases in a trial."
REPLY = f"Headline: {TRUE_HEADLINE}\n1. {FIRST}\n2. {SECOND}"


@pytest.fixture
def story(system, entailment):
    """Asks for a two-source narrative, and gives a function that has an LLM write it."""
    system.publish(EARLIER)
    system.publish(FOCAL)
    [card] = system.feed()
    catalog = system.context.catalog

    def write(llm, checker=entailment):
        system.run_jobs(
            llm, JobKind(Kind.NARRATIVE, lambda tx, job, llm: generate(tx, job, llm, catalog, checker))
        )
        return system.get(f"/v1/narratives/{card['narrative']['id']}")

    return write


def texts(narrative):
    return [sentence["text"] for sentence in narrative["sentences"]]


def test_checked_text_replaces_the_extracts_for_everyone_at_the_cost_of_one_call(system, story):
    llm = ScriptedLlm(REPLY)
    narrative = story(llm)
    assert (narrative["method"], narrative["model"], narrative["revision"]) == ("generated", "scripted", 2)
    assert (narrative["headline"], texts(narrative)) == (TRUE_HEADLINE, [FIRST, SECOND])
    assert [sentence["sources"] for sentence in narrative["sentences"]] == [[FOCAL["id"]], [EARLIER["id"]]]
    assert system.feed("another")[0]["narrative"] == story(llm) == narrative
    assert len(llm.prompts) == 1


def test_an_invented_sentence_and_headline_are_left_out(story):
    narrative = story(
        ScriptedLlm(
            f"Headline: Regulator bans marsh fever vaccine\n1. {FIRST}\n2. {SECOND} Nine volunteers died."
        )
    )
    assert (narrative["headline"], texts(narrative)) == (FOCAL["title"], [FIRST, SECOND])


@pytest.mark.parametrize(
    "llm",
    [
        ScriptedLlm(f"1. {SECOND}\n2. {FIRST}"),
        ScriptedLlm(REPLY, cut_off=True),
        ScriptedLlm("As an AI, I cannot."),
    ],
    ids=["wrong citations", "cut off", "off format"],
)
def test_a_poor_reply_leaves_the_extracts_and_is_not_asked_for_again(system, story, llm):
    assert story(llm)["method"] == "extractive"
    system.feed("another")
    story(llm)
    assert len(llm.prompts) == 1


def test_a_correction_stops_generated_text_at_once(system, story):
    story(ScriptedLlm(REPLY))
    system.http.post("/v1/articles", json=[EARLIER | {"body": EARLIER["body"].replace("82", "28")}])
    narrative = system.feed()[0]["narrative"]
    assert (narrative["method"], narrative["revision"]) == ("extractive", 3)
    assert "28 percent" in " ".join(texts(narrative))


def test_text_written_from_a_source_withdrawn_meanwhile_is_never_served(system, story):
    def withdrawn_meanwhile():
        system.http.delete(f"/v1/articles/{EARLIER['id']}")
        return REPLY

    narrative = story(ScriptedLlm(withdrawn_meanwhile))
    assert (narrative["method"], narrative["sources"]) == ("extractive", [FOCAL["id"]])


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
    system.publish(EARLIER, FOCAL)
    system.feed()
    with pytest.raises(SetupError, match="NEWSWEAVE_CHECKER_MODEL"):
        system.run_jobs(ScriptedLlm(REPLY), *service.build(system.context).jobs)
    assert system.feed()[0]["narrative"]["method"] == "extractive"


def test_a_narrative_with_no_source_left_is_retracted(system, story):
    path = f"/v1/narratives/{story(ScriptedLlm(REPLY))['id']}"
    system.http.delete(f"/v1/articles/{FOCAL['id']}")
    system.http.delete(f"/v1/articles/{EARLIER['id']}")
    assert system.http.get(path).status_code == 410
