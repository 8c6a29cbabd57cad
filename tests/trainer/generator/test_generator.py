"""From what readers were shown to an adapter, and from a live adapter to what readers are shown."""

from dataclasses import replace
from datetime import UTC, datetime

import pytest
import torch
from peft import PeftModel
from transformers import AutoModelForCausalLM

from newsweave.cli.generator import export
from newsweave.cli.shelf import Shelf, shelf_for_training
from newsweave.config.errors import Unavailable
from newsweave.config.settings import Settings
from newsweave.fusion.generator import serving
from newsweave.fusion.generator.brief import KEEP, MARK, PROMPT, brief_for
from newsweave.fusion.generator.options import Tellings
from newsweave.fusion.generator.serving import GENERATOR, Generator
from newsweave.models.adapters import with_adapter
from newsweave.models.llm import Reply
from newsweave.models.prompts import prompt_version
from newsweave.narratives.generation import generate
from newsweave.registry.notes import note, with_notes
from newsweave.runtime.jobs import JobKind, Kind
from newsweave.schemas.narrative import CHOSEN_LABEL
from newsweave.storage.tables.runtime import llm_usage
from newsweave.trainer.generator import replies, training
from newsweave.trainer.generator.demand import shown_briefs
from newsweave.trainer.generator.rewards import Referee
from newsweave.trainer.generator.student import Student
from newsweave.trainer.generator.teachers import Edition, from_editor, teacher_settings
from newsweave.trainer.generator.training import Example, train_generator
from newsweave.trainer.recipe import Candidate
from newsweave.trainer.worklog import Worklog
from tests.support.checker import checker, writer_of
from tests.support.ferry import FIRE, RESCUE, texts
from tests.support.llm import ScriptedLlm

SHORTER = "Lifeboats have rescued 310 passengers from the burning ferry Aurora, the Skarvik coast guard said."
INVENTED = SHORTER.replace("310", "130")
SAILING = {
    "id": "sail",
    "title": "Lifeboat crews train for winter storms",
    "abstract": "Volunteers drill at sea.",
}


@pytest.fixture
def system(start_system):
    """A reader with one click has been shown a story with two sources."""
    system = start_system(llm_url="http://127.0.0.1:9")
    for article in (SAILING, FIRE, RESCUE):
        system.publish(article)
    system.click("ann", "sail")
    system.key = next(
        each["narrative"]["id"] for each in system.feed("ann") if each["article"]["id"] != "sail"
    )
    system.settle()
    return system


@pytest.fixture
def brief(system, encoder):
    [brief] = shown_briefs(system.context.settings, system.context.database, encoder.encode, 10)
    return brief


def written(system, monkeypatch, reply, prompt=None, text=SHORTER):
    """The narrative, when an adapter is live and the server answers for it with `reply`."""
    adapter = with_notes({}, name="newsweave-uift-1", prompt=prompt or prompt_version(*PROMPT))
    Shelf(system.context.settings, system.context.database, GENERATOR).add(
        Candidate(adapter, {}, passed=True), 0
    )

    class Server(ScriptedLlm):
        def chat(self, messages, max_tokens):
            return Reply(super().chat(messages, max_tokens).text, self.model, cut_off=False)

    def connect(settings):
        server.model = settings.llm_model
        return server

    server, generator = Server(reply), Generator(system.context)
    monkeypatch.setattr(serving, "load_llm", connect)
    kind = JobKind(
        Kind.NARRATIVE,
        lambda tx, job, llm: generate(tx, job, writer_of(system, llm), system.context, generator),
    )
    system.run_jobs(ScriptedLlm(f"Text: {text}"), kind)
    return system.get(f"/v1/narratives/{system.key}"), server.prompts


def test_a_live_adapter_chooses_from_the_prompt_that_training_uses_and_the_llm_writes(
    system, brief, monkeypatch
):
    narrative, prompts = written(system, monkeypatch, brief.answer([FIRE["body"]], FIRE["title"]))
    assert (narrative["model"], narrative["headline"]) == ("scripted", FIRE["title"])
    assert SHORTER in texts(narrative)
    assert prompts == [brief.messages]
    with system.context.database.transaction() as tx:
        assert [row.calls for row in tx.rows(llm_usage.select())] == [2]
    assert "sea" in brief.messages[-1]["content"].splitlines()[0].lower()


def test_an_adapters_invention_is_not_served(system, brief, monkeypatch):
    narrative, _ = written(system, monkeypatch, f"{MARK}\nA\n1. {INVENTED}\n2. {INVENTED}")
    assert "310" in str(texts(narrative)) and "130" not in str(texts(narrative))


def test_a_choice_of_another_sources_title_is_served_but_not_called_generated(system, brief, monkeypatch):
    narrative, _ = written(system, monkeypatch, brief.answer([FIRE["body"]], FIRE["title"]), text="")
    assert (narrative["headline"], narrative["sources"]) == (FIRE["title"], ["rescue", "fire"])
    assert (narrative["method"], narrative["digital_source_type"]) == ("extractive", None)
    assert (narrative["label"], narrative["model"]) == (CHOSEN_LABEL, "newsweave-uift-1")
    system.http.put("/v1/generation-stops", json={"scope": "all"})
    assert system.get(f"/v1/narratives/{system.key}")["headline"] == RESCUE["title"]


def test_the_lead_always_opens_and_a_title_needs_its_subject_told(brief):
    tellings = Tellings(brief.references)
    picks = tellings.picks([FIRE["body"]])
    assert [pick.text for pick in picks.facts] == [RESCUE["body"], FIRE["body"]]
    assert tellings.title("Minister defends ferry owners against angry unions", picks) == RESCUE["title"]


@pytest.mark.parametrize(
    "change",
    [
        {"title": "Ferry Aurora burns with 400 aboard"},
        {"title": "Is the ferry Aurora safe to sail?"},
        {"published_at": datetime(2020, 1, 1, tzinfo=UTC)},
        {"use": "quote"},
    ],
    ids=["another figure", "a question", "another day", "no right"],
)
def test_a_title_that_might_mislead_is_not_on_offer(brief, encoder, change):
    focal, other = brief.references
    references = [focal, replace(other, article=other.article.model_copy(update=change))]
    assert brief_for(references, brief.audience, encoder.encode, Settings()).headlines == [RESCUE["title"]]


def refuse():
    raise Unavailable("The LLM server answered 404")


@pytest.mark.parametrize(
    ("reply", "prompt"), [(f"1. {SHORTER}", None), (refuse, None), (f"{MARK}\n1. {KEEP}", "an older prompt")]
)
def test_an_adapter_that_did_not_or_may_not_answer_gets_no_credit(system, monkeypatch, reply, prompt):
    assert written(system, monkeypatch, reply, prompt)[0]["model"] == "scripted"


def test_an_editor_teaches_the_nearest_sentences_and_a_reply_that_names_none_is_last(brief, encoder):
    taught = from_editor(brief, Edition(SHORTER))
    assert taught == brief.answer([RESCUE["body"]])
    outcomes = Referee(encoder.encode, Settings()).judge(
        brief, [Reply(each, "", False) for each in (taught, "Hi")]
    )
    assert [each.faithful for each in outcomes] == [True, False]


def test_the_serving_llms_key_and_standing_do_not_pass_to_another_teacher():
    settings = Settings(llm_api_key="secret", llm_in_house=True, teacher_url="http://127.0.0.1:9")
    assert (teacher_settings(settings).llm_api_key, teacher_settings(settings).llm_in_house) == (None, False)


def test_a_run_in_miniature_gives_an_adapter_that_peft_loads(brief, encoder, tiny_llm, tmp_path, monkeypatch):
    settings = Settings(llm_model=tiny_llm, data_dir=tmp_path / "shelf")
    monkeypatch.setattr(replies, "MAX_TOKENS", 4)
    teacher = ScriptedLlm(f"Text: {SHORTER}")
    monkeypatch.setattr(training, "load_llm", lambda _: teacher)
    monkeypatch.setattr(training, "remembered_checker", lambda *_: checker)
    examples = [Example(brief), Example(brief, Edition(SHORTER))] * 6
    sft, uift = train_generator(examples, None, encoder.encode, settings, Worklog(tmp_path))
    assert len(teacher.prompts) == 1
    assert note(sft, "name") != note(uift.tensors, "name")

    shelf_for_training(settings, GENERATOR, may_start=True).add(uift, 0)
    name, folder = export(settings, tmp_path / "adapters", 1).partition("LORA_ADAPTERS=")[2].split("=")
    assert name == note(uift.tensors, "name")
    base, merged, loaded = (AutoModelForCausalLM.from_pretrained(tiny_llm) for _ in range(3))
    tuned = with_adapter(merged, uift.tensors)
    exported = PeftModel.from_pretrained(loaded, folder).merge_and_unload()
    contest = Student(tiny_llm, tmp_path).contest(brief, [brief.rankers_answer()], [0])
    prompt, [reply] = contest.prompt, contest.replies
    tokens, labels = torch.tensor([prompt + reply]), torch.tensor([[-100] * len(prompt) + reply])
    before, after, served = (each(tokens, labels=labels).loss for each in (base, tuned, exported))
    assert served == after < before
