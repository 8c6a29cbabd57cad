import pytest

from newsweave.narratives import headlines
from newsweave.narratives.generation import generate
from newsweave.runtime.jobs import JobKind, Kind
from newsweave.schemas.narrative import HEADLINE_LABEL
from tests.support.checker import checker, writer_of
from tests.support.llm import ScriptedLlm

SCHOOLS = "Varnholm council approved 12 new schools on Monday."
STADIUM = "Varnholm United will move to a new football stadium by the harbour."
COUNCIL = {"id": "council", "title": "Council backs more classrooms", "abstract": f"{SCHOOLS} {STADIUM}"}
MATCH = {
    "id": "match",
    "title": "Football stadium sells out",
    "category": "Football",
    "abstract": "Football fans filled the stadium.",
}


class FirstSentence:
    name = "first-sentence"

    def __init__(self):
        self.calls, self.meanwhile = 0, lambda: None

    def propose(self, assignments):
        self.calls += 1
        self.meanwhile()
        return [[each.text.split(". ")[0]] for each in assignments]


@pytest.fixture
def writer(monkeypatch):
    made = FirstSentence()
    monkeypatch.setattr(headlines, "load_background_proposer", lambda *_: made)
    return made


def shown(system, reader):
    """The council's narrative, after the jobs that showing it to this reader asked for.

    The LLM goes first, and offers no headline.
    """
    retitler = headlines.Retitler(system.context)
    key = next(each["narrative"]["id"] for each in system.feed(reader) if each["article"]["id"] == "council")
    silent = writer_of(system, ScriptedLlm(""))
    system.run_jobs(
        silent.llm, JobKind(Kind.NARRATIVE, lambda tx, job, _: generate(tx, job, silent, system.context))
    )
    system.feed(reader)
    system.run_jobs(silent.llm, JobKind(Kind.HEADLINE, lambda tx, job, _: retitler.retitle(tx, job, checker)))
    return system.get(f"/v1/narratives/{key}")


def test_a_group_shares_one_labelled_headline_on_its_subject_until_an_editor_stops_it(system, writer):
    system.publish(MATCH, COUNCIL)
    assert shown(system, "stranger")["headline"] == COUNCIL["title"]
    system.click("fan", "match")
    narrative = shown(system, "fan")
    assert (f"{narrative['headline']}.", narrative["headline_model"]) == (STADIUM, writer.name)
    assert (narrative["method"], narrative["label"], narrative["model"]) == (
        "generated",
        HEADLINE_LABEL,
        None,
    )
    assert narrative["citations"][0]["title"] == COUNCIL["title"]
    assert (shown(system, "stranger"), writer.calls) == (narrative, 1)
    system.http.put("/v1/generation-stops", json={"scope": "all"})
    assert shown(system, "fan")["headline"] == COUNCIL["title"]


def test_an_untitled_article_gets_a_headline_but_not_from_text_corrected_meanwhile(system, writer):
    untitled = {"id": "council", "abstract": SCHOOLS}
    system.publish(untitled)
    corrected = untitled | {"abstract": SCHOOLS.replace("12", "21")}
    writer.meanwhile = lambda: system.http.post("/v1/articles", json=[corrected])
    assert shown(system, "stranger")["headline_model"] is None
    narrative = shown(system, "stranger")
    assert (f"{narrative['headline']}.", narrative["headline_model"]) == (corrected["abstract"], writer.name)


@pytest.mark.parametrize(
    ("settings", "rights"), [({"personal_headlines": False}, {}), ({}, {"use": "quote"})]
)
def test_the_operator_or_the_publisher_can_forbid_it(start_system, writer, settings, rights):
    system = start_system(**settings)
    system.publish({"id": "council", "abstract": SCHOOLS} | rights)
    assert (shown(system, "stranger")["method"], writer.calls) == ("extractive", 0)


def test_a_rejected_headline_is_not_asked_for_again(system, writer, monkeypatch):
    calls = []
    monkeypatch.setattr(writer, "propose", lambda asked: calls.append(asked) or [["Penguins land on Mars"]])
    system.publish({"id": "council", "abstract": SCHOOLS})
    assert [shown(system, "stranger")["headline_model"] for _ in range(3)] == [None] * 3
    assert len(calls) == 1
